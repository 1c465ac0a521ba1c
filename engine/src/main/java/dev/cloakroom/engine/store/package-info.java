/** Opens the stores, and checks that they are the right ones. */
@NullMarked
package dev.cloakroom.engine.store;

import org.jspecify.annotations.NullMarked;
