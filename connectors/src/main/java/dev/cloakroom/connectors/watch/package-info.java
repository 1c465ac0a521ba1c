/** The source that takes files from a watched folder. */
@NullMarked
package dev.cloakroom.connectors.watch;

import org.jspecify.annotations.NullMarked;
