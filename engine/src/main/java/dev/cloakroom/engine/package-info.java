/** Assembles and runs the engine. Start at {@link dev.cloakroom.engine.Engine}. */
@NullMarked
package dev.cloakroom.engine;

import org.jspecify.annotations.NullMarked;
