/** How a plug-in reads its settings. */
@NullMarked
package dev.cloakroom.spi.config;

import org.jspecify.annotations.NullMarked;
