package dev.cloakroom.notifier.ack;

import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.send.OutcomeRecorder;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.xa.XaCoordinator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Applies the ACKs and NACKs of consumers to the attempts that wait for them. An answer is safe to repeat, and a late
 * one does nothing.
 */
public final class ConsumerAckService {
    private final XaCoordinator coordinator;
    private final Supplier<OutletPolicies> policies;
    private final OutcomeRecorder outcomes;
    private final Publisher publisher;
    private final DeliveryDao deliveries;

    public ConsumerAckService(
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            OutcomeRecorder outcomes,
            Publisher publisher) {
        this.coordinator = coordinator;
        this.policies = policies;
        this.outcomes = outcomes;
        this.publisher = publisher;
        this.deliveries = catalog.deliveries();
    }

    /** Applies an ACK. It is accepted even for an attempt that has already ended, unless the delivery is settled. */
    public void ack(AttemptId attemptId) {
        end(attemptId, outcomes::recordAck);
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
     * Ends an attempt that has timed out, even if its outlet has changed or been removed. Must be called in a
     * transaction.
     */
    void timeOut(AttemptId attemptId, DeliveryException failure) {
        outcomes.requeueUnfetched(attemptId)
                .or(() -> deliveries.findOpen(attemptId).map(attempt -> outcomes.recordFailure(attempt, failure)))
                .ifPresent(publisher::publish);
    }

    /** Returns empty if the delivery is settled, or if its outlet's type has no consumers. */
    Optional<Attempt> findOpenAttempt(AttemptId attemptId) {
        return deliveries
                .findOpen(attemptId)
                .filter(attempt -> policies.get()
                        .of(attempt.outlet())
                        .map(policy -> policy.timeouts() != null)
                        .orElse(true));
    }

    private void end(AttemptId attemptId, Function<Attempt, List<BrokerMessage>> outcome) {
        findOpenAttempt(attemptId)
                .ifPresent(attempt -> coordinator.run(() -> publisher.publish(outcome.apply(attempt))));
    }
}
