package dev.cloakroom.notifier;

import dev.cloakroom.routes.BrokerMessage;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.routes.OutcomeRecorder;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.Services;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Applies the ACKs and NACKs of consumers to the attempts that wait for them. An answer is safe to repeat, and a late
 * one does nothing.
 */
public final class ConsumerAckService {
    private final Services services;
    private final OutcomeRecorder outcomes;
    private final Publisher publisher;

    public ConsumerAckService(Services services, Publisher publisher) {
        this.services = services;
        this.outcomes = new OutcomeRecorder(services);
        this.publisher = publisher;
    }

    /** Applies an ACK. It is accepted even for an attempt that has already ended, unless the delivery is settled. */
    public void ack(AttemptId attemptId) {
        end(
                attemptId,
                attempt -> List.copyOf(outcomes.recordSuccesses(Map.of(attempt, Outlet.Written.NON_TRANSACTIONAL))
                        .values()));
    }

    /** Applies a NACK. It is accepted only for the current attempt. */
    public void nack(AttemptId attemptId, DeliveryException failure) {
        end(attemptId, attempt -> outcomes.recordFailure(attempt, failure));
    }

    /** Returns the outlet whose consumers may answer, or empty if the delivery is settled. */
    public Optional<String> outletOf(AttemptId attemptId) {
        return findOpenAttempt(attemptId).map(Attempt::outlet);
    }

    /**
     * Fails an attempt that has timed out, even if its outlet has changed or been removed. Must be called in a
     * transaction.
     */
    void timeOut(AttemptId attemptId, DeliveryException failure) {
        services.catalog()
                .deliveries()
                .findOpen(attemptId)
                .ifPresent(attempt -> publisher.publish(outcomes.recordFailure(attempt, failure)));
    }

    /** Returns empty if the delivery is settled, or if its outlet's type has no consumers. */
    Optional<Attempt> findOpenAttempt(AttemptId attemptId) {
        return services.catalog()
                .deliveries()
                .findOpen(attemptId)
                .filter(attempt -> services.outlets()
                        .of(attempt.outlet())
                        .map(policy -> policy.timeouts() != null)
                        .orElse(true));
    }

    private void end(AttemptId attemptId, Function<Attempt, List<BrokerMessage>> outcome) {
        findOpenAttempt(attemptId)
                .ifPresent(attempt -> services.coordinator().run(() -> publisher.publish(outcome.apply(attempt))));
    }
}
