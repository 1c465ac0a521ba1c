/** The interfaces of steps, which transform or check a payload before it is committed. */
@NullMarked
package dev.cloakroom.spi.step;

import org.jspecify.annotations.NullMarked;
