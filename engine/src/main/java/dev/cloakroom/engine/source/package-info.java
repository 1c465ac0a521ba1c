/** Starts and stops the sources of inboxes. */
@NullMarked
package dev.cloakroom.engine.source;

import org.jspecify.annotations.NullMarked;
