/** The interfaces of sources, which fetch payloads for an inbox. */
@NullMarked
package dev.cloakroom.spi.source;

import org.jspecify.annotations.NullMarked;
