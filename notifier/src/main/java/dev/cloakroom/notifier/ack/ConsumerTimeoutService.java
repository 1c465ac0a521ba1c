package dev.cloakroom.notifier.ack;

import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Fails the attempts whose consumer has not responded in time. An attempt never times out while its payload is being
 * fetched.
 */
public final class ConsumerTimeoutService {
    private static final int PAGE_SIZE = 100;

    private final XaCoordinator coordinator;
    private final Supplier<OutletPolicies> policies;
    private final ConsumerAckService acks;
    private final Clock clock;
    private final DeliveryDao deliveries;
    private final DeliveryStateMachine states;
    private final Set<Fetch> running = ConcurrentHashMap.newKeySet();

    public ConsumerTimeoutService(
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            ConsumerAckService acks,
            Clock clock) {
        this.coordinator = coordinator;
        this.policies = policies;
        this.acks = acks;
        this.clock = clock;
        this.deliveries = catalog.deliveries();
        this.states = catalog.deliveryStates();
    }

    /** Keeps an attempt from timing out during a request for its payload. Returns empty if the delivery is settled. */
    public Optional<Fetch> beginFetch(AttemptId attemptId) {
        return acks.findOpenAttempt(attemptId).map(attempt -> {
            Fetch fetch = new Fetch(
                    attemptId,
                    deliveries
                            .polledAckTimeout(attemptId)
                            .orElseGet(() -> policies.get()
                                    .of(attempt.outlet())
                                    .map(OutletPolicy::timeouts)
                                    .orElse(ConsumerTimeouts.DEFAULT)
                                    .ack()));
            fetch.renew();
            running.add(fetch);
            return fetch;
        });
    }

    /** Extends the deadlines of the fetches that are running on this node. */
    public void renew() {
        Instant now = clock.instant();
        running.stream().filter(fetch -> fetch.renewAt.isBefore(now)).forEach(Fetch::renew);
    }

    /** Fails the attempts whose deadline has passed, whichever node started them. */
    public void expire() {
        Instant now = clock.instant();
        boolean more = deliveries.anyExpired(now);
        while (more) {
            more = coordinator.call(() -> {
                List<DeliveryDao.ExpiredAttempt> page = deliveries.lockExpired(now, PAGE_SIZE);
                page.forEach(missed -> acks.timeOut(missed.attemptId(), timeoutFailure(missed)));
                return page.size() == PAGE_SIZE;
            });
        }
    }

    private static DeliveryException timeoutFailure(DeliveryDao.ExpiredAttempt missed) {
        return missed.fetched()
                ? DeliveryException.retryable(
                        "ack-timeout",
                        "A consumer fetched the payload, and then gave no answer within the ackTimeout. See its log. If it has not died, raise the timeout.")
                : DeliveryException.retryable(
                        "fetch-timeout",
                        "No consumer fetched the payload within the outlet's fetchTimeout. Check that one is running, and can reach the node's publicUrl.");
    }

    /** A running request for a payload. Closing it starts the ACK timeout. */
    public final class Fetch implements AutoCloseable {
        private final AttemptId attemptId;
        private final Duration ackTimeout;
        private volatile Instant renewAt = Instant.MIN;

        private Fetch(AttemptId attemptId, Duration ackTimeout) {
            this.attemptId = attemptId;
            this.ackTimeout = ackTimeout;
        }

        @Override
        public void close() {
            try {
                renew();
            } finally {
                running.remove(this);
            }
        }

        private void renew() {
            Instant now = clock.instant();
            states.recordFetch(attemptId, now.plus(ackTimeout));
            renewAt = now.plus(ackTimeout.dividedBy(2));
        }
    }
}
