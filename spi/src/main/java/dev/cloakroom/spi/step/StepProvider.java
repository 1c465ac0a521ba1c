package dev.cloakroom.spi.step;

import dev.cloakroom.spi.Provider;

/** Adds a type of step, which an inbox lists under {@code steps}. The node itself reads the key {@code type}. */
public interface StepProvider extends Provider<StreamStep> {}
