package dev.cloakroom.routes;

import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.journal.JournalEntry;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Records the outcome of an attempt in the current transaction, and returns the messages to publish with it. An outcome
 * that arrives too late changes nothing and returns no messages.
 */
public final class OutcomeRecorder {
    private final Services services;
    private final DeliveryDao deliveries;

    public OutcomeRecorder(Services services) {
        this.services = services;
        this.deliveries = services.catalog().deliveries();
    }

    /** Marks the deliveries as delivered, and returns an ACK for each one that was not already settled. */
    public Map<Attempt, BrokerMessage> recordSuccesses(Map<Attempt, Outlet.Written> written) {
        Map<Attempt, BrokerMessage> acks = new LinkedHashMap<>();
        if (written.isEmpty()) {
            return acks;
        }
        Map<UUID, Integer> marked = deliveries.markDelivered(
                written.keySet().stream().map(Attempt::id).toList(),
                services.coordinator().transactionId(),
                services.now());
        written.forEach((attempt, result) -> {
            Integer attempts = marked.get(attempt.id().deliveryId());
            if (attempts != null) {
                JournalBuffer.of(services).toJournal.addAll(result.journalEntries());
                services.recordStep(step(
                                LifecycleStep.DELIVERED,
                                attempt,
                                "Delivered to outlet " + attempt.outlet() + " on attempt "
                                        + attempt.id().attempt() + ".")
                        .startedAt(attempt.startedAt())
                        .counts(Map.of("bytes", attempt.message().size()))
                        .counts(result.counts()));
                acks.put(attempt, Notification.of(attempt, attempts, null, services.now()));
            }
        });
        return acks;
    }

    /**
     * Counts the failed attempt and schedules the next, or suspends the delivery. Returns the NACK, or the next
     * attempt's placeholder if that is due soon.
     */
    public List<BrokerMessage> recordFailure(Attempt attempt, DeliveryException failure) {
        AttemptId attemptId = attempt.id();
        DeliveryError error = failure.error();
        Instant now = services.now();
        // The outlet may exist only on another node. If no node has it, the delivery is suspended as an orphan.
        RetryPolicy retry =
                services.outlets().of(attempt.outlet()).map(OutletPolicy::retry).orElse(RetryPolicy.DEFAULT);
        Instant next = error.category() == DeliveryError.Category.TRANSIENT
                ? retry.nextAttemptAt(attempt, failure.retryAfter(), now, ThreadLocalRandom.current())
                        .orElse(null)
                : null;
        if (!deliveries.markFailed(attemptId, error, next, now)) {
            return List.of();
        }
        services.recordStep(step(LifecycleStep.ATTEMPT_FAILED, attempt, error.description())
                .code(error.code())
                .startedAt(attempt.startedAt()));
        if (next == null) {
            services.recordStep(step(
                            LifecycleStep.SUSPENDED,
                            attempt,
                            "Suspended at outlet " + attempt.outlet() + " after attempt " + attemptId.attempt() + ".")
                    .code(error.code()));
        }
        return next == null
                ? List.of(Notification.of(attempt, attemptId.attempt(), error, now))
                : new RetryScheduler(services).schedule(new DispatchMessage(attempt.outlet(), attemptId.next(), next));
    }

    /** Sets the deadline for the consumer, and returns the placeholder to publish for it. */
    List<BrokerMessage> recordForwarded(Attempt attempt, Outlet.Forwarded result) {
        if (!services.catalog().deadlines().start(attempt.id(), result.deadline(), services.now())) {
            return List.of();
        }
        services.traceStep(
                attempt.message().id(), "forwarded", "Passed to the consumers of outlet " + attempt.outlet() + ".");
        return result.messages();
    }

    private static JournalEntry step(LifecycleStep step, Attempt attempt, String text) {
        return step.of(attempt.message(), text).outlet(attempt.outlet());
    }
}
