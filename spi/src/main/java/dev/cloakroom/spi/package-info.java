/** The plug-in interface. It is experimental, and may change in any release. */
@NullMarked
package dev.cloakroom.spi;

import org.jspecify.annotations.NullMarked;
