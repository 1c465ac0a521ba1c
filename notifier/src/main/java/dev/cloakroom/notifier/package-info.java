/** The notifier route, which acts on the outcome of each delivery. */
@NullMarked
package dev.cloakroom.notifier;

import org.jspecify.annotations.NullMarked;
