/** The interfaces of outlets, which deliver payloads. */
@NullMarked
package dev.cloakroom.spi.outlet;

import org.jspecify.annotations.NullMarked;
