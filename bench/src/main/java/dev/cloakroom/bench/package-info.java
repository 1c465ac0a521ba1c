/** Measurements of the packaged product, from outside. */
@NullMarked
package dev.cloakroom.bench;

import org.jspecify.annotations.NullMarked;
