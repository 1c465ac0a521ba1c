/** Starts and stops components in order. */
@NullMarked
package dev.cloakroom.engine.lifecycle;

import org.jspecify.annotations.NullMarked;
