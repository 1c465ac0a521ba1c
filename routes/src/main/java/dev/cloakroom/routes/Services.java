package dev.cloakroom.routes;

import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Due;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.Coordinator;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * What the steps of all routes work with.
 *
 * @param steps hears of each step, on the thread that took it
 */
public record Services(
        Coordinator coordinator,
        Catalog catalog,
        Staging staging,
        Policies outlets,
        Clock clock,
        Consumer<Step> steps) {
    /** The time, as precisely as the API shows it. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /** Owes a message to each outlet, in the thread's transaction, and returns the placeholders to publish. */
    public List<Publication> owe(UUID message, List<String> to) {
        return to.stream()
                .map(outlet -> placeholder(catalog.deliveries().add(message, outlet, now())))
                .toList();
    }

    /** The first placeholder of a delivery, which the caller publishes in the thread's transaction. */
    public Publication placeholder(Due due) {
        tell(Step.Kind.PLACEHOLDER, due.turn().messageId(), "published on " + Queues.nameOf(due.outlet()));
        return Publication.of(due);
    }

    /** Tells of a step if the thread's transaction commits. */
    public void tell(Step.Kind kind, UUID message, String detail) {
        coordinator.afterCommit(() -> steps.accept(new Step(kind, message, detail)));
    }
}
