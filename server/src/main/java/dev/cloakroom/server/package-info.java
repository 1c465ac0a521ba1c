/** A node: its parts, wired together, started and stopped. */
@NullMarked
package dev.cloakroom.server;

import org.jspecify.annotations.NullMarked;
