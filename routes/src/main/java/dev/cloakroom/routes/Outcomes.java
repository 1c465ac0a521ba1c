package dev.cloakroom.routes;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.routes.policy.Policy;
import dev.cloakroom.routes.policy.Retry;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Deliveries;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Turn;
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
public final class Outcomes {
    private final Services services;
    private final Deliveries deliveries;

    public Outcomes(Services services) {
        this.services = services;
        this.deliveries = services.catalog().deliveries();
    }

    /** Marks the deliveries as delivered, and returns an ACK for each one that was not already settled. */
    public Map<Attempt, Publication> succeeded(Map<Attempt, Outlet.Written> written) {
        Map<Attempt, Publication> acks = new LinkedHashMap<>();
        if (written.isEmpty()) {
            return acks;
        }
        Map<UUID, Integer> marked = deliveries.deliver(
                written.keySet().stream().map(Attempt::turn).toList(),
                services.coordinator().transactionId(),
                services.now());
        written.forEach((attempt, result) -> {
            Integer attempts = marked.get(attempt.turn().deliveryId());
            if (attempts != null) {
                Chronicle.of(services).journalled.addAll(result.remarks());
                services.tell(step(
                                Step.DELIVERED,
                                attempt,
                                "Delivered to outlet " + attempt.outlet() + " on attempt "
                                        + attempt.turn().attempt() + ".")
                        .begunAt(attempt.begunAt())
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
    public List<Publication> failed(Attempt attempt, Refusal failure) {
        Turn attemptId = attempt.turn();
        DeliveryError error = failure.error();
        Instant now = services.now();
        // The outlet may exist only on another node. If no node has it, the delivery is suspended as an orphan.
        Retry retry = services.outlets().of(attempt.outlet()).map(Policy::retry).orElse(Retry.DEFAULT);
        Instant next = error.category() == DeliveryError.Category.TRANSIENT
                ? retry.after(attempt, failure.pause(), now, ThreadLocalRandom.current())
                        .orElse(null)
                : null;
        if (!deliveries.fail(attemptId, error, next, now)) {
            return List.of();
        }
        services.tell(step(Step.ATTEMPT_FAILED, attempt, error.description())
                .code(error.code())
                .begunAt(attempt.begunAt()));
        if (next == null) {
            services.tell(step(
                            Step.SUSPENDED,
                            attempt,
                            "Suspended at outlet " + attempt.outlet() + " after attempt " + attemptId.attempt() + ".")
                    .code(error.code()));
        }
        return next == null
                ? List.of(Notification.of(attempt, attemptId.attempt(), error, now))
                : new Schedule(services).add(new Due(attempt.outlet(), attemptId.next(), next));
    }

    /** Sets the deadline for the consumer, and returns the placeholder to publish for it. */
    List<Publication> forwarded(Attempt attempt, Outlet.Forwarded result) {
        if (!services.catalog().deadlines().start(attempt.turn(), result.deadline(), services.now())) {
            return List.of();
        }
        services.mention(
                attempt.message().id(), "forwarded", "Passed to the consumers of outlet " + attempt.outlet() + ".");
        return result.publications();
    }

    private static Entry step(Step step, Attempt attempt, String text) {
        return step.of(attempt.message(), text).outlet(attempt.outlet());
    }
}
