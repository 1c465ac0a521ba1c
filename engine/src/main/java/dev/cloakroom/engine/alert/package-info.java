/** Raises and resolves alerts, and sends them to their receivers. */
@NullMarked
package dev.cloakroom.engine.alert;

import org.jspecify.annotations.NullMarked;
