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

/** Ends the attempts that wait for a consumer. An answer is safe to repeat, and one that comes too late does nothing. */
public final class Answers {
    private final Services services;
    private final Outcomes outcomes;
    private final Publisher publisher;

    public Answers(Services services, Publisher publisher) {
        this.services = services;
        this.outcomes = new Outcomes(services);
        this.publisher = publisher;
    }

    /** Counts even for an attempt that has been given up, unless the delivery is settled. */
    public void ack(Turn turn) {
        end(
                turn,
                attempt -> List.copyOf(outcomes.succeeded(Map.of(attempt, Outlet.Written.FOR_GOOD))
                        .values()));
    }

    /** Counts only for the current attempt. */
    public void nack(Turn turn, Refusal refusal) {
        end(turn, attempt -> outcomes.failed(attempt, refusal));
    }

    /** The outlet whose consumers may answer, unless the delivery is settled. */
    public Optional<String> outletOf(Turn turn) {
        return open(turn).map(Attempt::outlet);
    }

    /** Ends an attempt whose time is up, whatever has become of its outlet. Needs the thread's transaction. */
    void timeOut(Turn turn, Refusal refusal) {
        services.catalog()
                .deliveries()
                .open(turn)
                .ifPresent(attempt -> publisher.publish(outcomes.failed(attempt, refusal)));
    }

    /** Empty if the delivery is settled, or its outlet is of a kind for which no consumer speaks. */
    Optional<Attempt> open(Turn turn) {
        return services.catalog()
                .deliveries()
                .open(turn)
                .filter(attempt -> services.outlets()
                        .of(attempt.outlet())
                        .map(policy -> policy.timeouts() != null)
                        .orElse(true));
    }

    private void end(Turn turn, Function<Attempt, List<Publication>> outcome) {
        open(turn).ifPresent(attempt -> services.coordinator().run(() -> publisher.publish(outcome.apply(attempt))));
    }
}
