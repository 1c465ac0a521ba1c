/** The Java client of a Cloakroom node. */
@NullMarked
package dev.cloakroom.client;

import org.jspecify.annotations.NullMarked;
