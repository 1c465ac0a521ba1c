/** Finds plug-ins, and limits the damage that a faulty one can do. */
@NullMarked
package dev.cloakroom.engine.plugin;

import org.jspecify.annotations.NullMarked;
