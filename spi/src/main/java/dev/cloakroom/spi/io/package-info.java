/** File and error utilities for plug-ins. */
@NullMarked
package dev.cloakroom.spi.io;

import org.jspecify.annotations.NullMarked;
