/** Restores lost placeholders and notifications from the catalog. */
@NullMarked
package dev.cloakroom.notifier.repair;

import org.jspecify.annotations.NullMarked;
