package dev.cloakroom.routes.step;

import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.spi.step.StreamStep;

/** A step of an inbox or an outlet. It runs only on the payloads that match {@code when}. */
public record ConfiguredStep(String type, StreamStep step, Selector when) {
    public boolean writes() {
        return step.effect() != StreamStep.Effect.CHECKS;
    }
}
