package dev.cloakroom.routes;

import dev.cloakroom.sql.delivery.DeferredRetryDao;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Schedules retries. An attempt that is due soon waits in the broker. A later one waits in the catalog until shortly
 * before it is due, so that the broker's memory does not grow with the number of waiting deliveries.
 */
public final class RetryScheduler {
    private static final Duration MAX_BROKER_DELAY = Duration.ofSeconds(10);
    private static final int PAGE_SIZE = 100;

    private final Services services;
    private final DeferredRetryDao deferredRetries;

    public RetryScheduler(Services services) {
        this.services = services;
        this.deferredRetries = services.catalog().deferredRetries();
    }

    /** Schedules an attempt in the current transaction, and returns the messages to publish in it. */
    public List<BrokerMessage> schedule(DispatchMessage dispatch) {
        if (dispatch.at() == null || dispatch.at().isBefore(services.now().plus(MAX_BROKER_DELAY))) {
            return List.of(BrokerMessage.of(dispatch));
        }
        deferredRetries.defer(dispatch.attemptId().deliveryId());
        return List.of();
    }

    /** Moves the deferred attempts that are due soon to the broker. A background task calls it. */
    public void publishDueSoon(Publisher publisher) {
        Instant until = services.now().plus(MAX_BROKER_DELAY.dividedBy(2));
        for (boolean more = deferredRetries.anyDue(until); more; ) {
            more = services.coordinator().call(() -> {
                List<DispatchMessage> page = deferredRetries.takeDue(until, services.now(), PAGE_SIZE);
                publisher.publish(page.stream().map(BrokerMessage::of).toList());
                return page.size() == PAGE_SIZE;
            });
        }
    }
}
