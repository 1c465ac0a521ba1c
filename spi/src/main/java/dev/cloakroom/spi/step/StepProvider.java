package dev.cloakroom.spi.step;

import dev.cloakroom.spi.Provider;

/** Adds a type of step, which an inbox or an outlet lists under {@code steps}. The node itself reads the keys {@code type} and {@code when}. */
public interface StepProvider extends Provider<StreamStep> {}
