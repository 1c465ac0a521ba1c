/** The interfaces of stores, which hold staged payloads. */
@NullMarked
package dev.cloakroom.spi.store;

import org.jspecify.annotations.NullMarked;
