/** The objects that configure an engine. */
@NullMarked
package dev.cloakroom.engine.settings;

import org.jspecify.annotations.NullMarked;
