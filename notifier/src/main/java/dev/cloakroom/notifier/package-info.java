/** What follows the end of a delivery: the release and deletion of payloads. */
@NullMarked
package dev.cloakroom.notifier;

import org.jspecify.annotations.NullMarked;
