package dev.cloakroom.routes;

import dev.cloakroom.sql.Catalog;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.Coordinator;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * What the steps of all routes work with.
 *
 * @param steps hears of each step, on the thread that took it
 */
public record Services(Coordinator coordinator, Catalog catalog, Staging staging, Clock clock, Consumer<Step> steps) {
    /** The time, as precisely as the API shows it. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /** Tells of a step if the thread's transaction commits. */
    public void tell(Step.Kind kind, UUID message, String detail) {
        coordinator.afterCommit(() -> steps.accept(new Step(kind, message, detail)));
    }
}
