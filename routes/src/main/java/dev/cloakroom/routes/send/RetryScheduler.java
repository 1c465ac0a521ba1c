package dev.cloakroom.routes.send;

import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Schedules retries. An attempt that is due soon waits in the broker. A later one waits in the catalog until shortly
 * before it is due, so that the broker's memory does not grow with the number of waiting deliveries.
 */
public final class RetryScheduler {
    public static final Duration DEFAULT_MAX_BROKER_DELAY = Duration.ofSeconds(10);
    private static final int PAGE_SIZE = 100;

    private final XaCoordinator coordinator;
    private final Publisher publisher;
    private final Clock clock;
    private final Duration maxBrokerDelay;
    private final DeliveryDao deliveries;
    private final DeliveryStateMachine states;

    /** An attempt that is due in less than {@code maxBrokerDelay} waits in the broker. */
    public RetryScheduler(
            XaCoordinator coordinator, Catalog catalog, Publisher publisher, Clock clock, Duration maxBrokerDelay) {
        this.coordinator = coordinator;
        this.publisher = publisher;
        this.clock = clock;
        this.maxBrokerDelay = maxBrokerDelay;
        this.deliveries = catalog.deliveries();
        this.states = catalog.deliveryStates();
    }

    /** Schedules an attempt in the current transaction, and returns the messages to publish in it. */
    public List<BrokerMessage> schedule(DispatchMessage dispatch) {
        if (dispatch.at() == null || dispatch.at().isBefore(clock.instant().plus(maxBrokerDelay))) {
            return List.of(BrokerMessage.of(dispatch));
        }
        states.deferRetry(dispatch.attemptId().deliveryId());
        return List.of();
    }

    /** Moves the deferred attempts that are due soon to the broker. A background task calls it. */
    public void publishDueSoon() {
        Instant until = clock.instant().plus(maxBrokerDelay.dividedBy(2));
        for (boolean more = deliveries.anyDeferredRetryDue(until); more; ) {
            more = coordinator.call(() -> {
                List<DispatchMessage> page = states.takeDeferredRetries(until, clock.instant(), PAGE_SIZE);
                publisher.publish(page.stream().map(BrokerMessage::of).toList());
                return page.size() == PAGE_SIZE;
            });
        }
    }
}
