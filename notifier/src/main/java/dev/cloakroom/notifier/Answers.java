package dev.cloakroom.notifier;

import dev.cloakroom.routes.Outcomes;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Turn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Applies the ACKs and NACKs of consumers to the attempts that wait for them. An answer is safe to repeat, and a late
 * one does nothing.
 */
public final class Answers {
    private final Services services;
    private final Outcomes outcomes;
    private final Publisher publisher;

    public Answers(Services services, Publisher publisher) {
        this.services = services;
        this.outcomes = new Outcomes(services);
        this.publisher = publisher;
    }

    /** Applies an ACK. It is accepted even for an attempt that has already ended, unless the delivery is settled. */
    public void ack(Turn attemptId) {
        end(
                attemptId,
                attempt -> List.copyOf(outcomes.succeeded(Map.of(attempt, Outlet.Written.FOR_GOOD))
                        .values()));
    }

    /** Applies a NACK. It is accepted only for the current attempt. */
    public void nack(Turn attemptId, Refusal failure) {
        end(attemptId, attempt -> outcomes.failed(attempt, failure));
    }

    /** Returns the outlet whose consumers may answer, or empty if the delivery is settled. */
    public Optional<String> outletOf(Turn attemptId) {
        return open(attemptId).map(Attempt::outlet);
    }

    /**
     * Fails an attempt that has timed out, even if its outlet has changed or been removed. Must be called in a
     * transaction.
     */
    void timeOut(Turn attemptId, Refusal failure) {
        services.catalog()
                .deliveries()
                .open(attemptId)
                .ifPresent(attempt -> publisher.publish(outcomes.failed(attempt, failure)));
    }

    /** Returns empty if the delivery is settled, or if its outlet's type has no consumers. */
    Optional<Attempt> open(Turn attemptId) {
        return services.catalog()
                .deliveries()
                .open(attemptId)
                .filter(attempt -> services.outlets()
                        .of(attempt.outlet())
                        .map(policy -> policy.timeouts() != null)
                        .orElse(true));
    }

    private void end(Turn attemptId, Function<Attempt, List<Publication>> outcome) {
        open(attemptId)
                .ifPresent(attempt -> services.coordinator().run(() -> publisher.publish(outcome.apply(attempt))));
    }
}
