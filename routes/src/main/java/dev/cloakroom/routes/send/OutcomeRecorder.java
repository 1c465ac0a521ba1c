package dev.cloakroom.routes.send;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.Notification;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.backup.BackupDao;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.WaitingStateMachine;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.payload.ClaimDao;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * Records the outcome of an attempt in the current transaction, and returns the messages to publish with it. An outcome
 * that arrives too late changes nothing and returns no messages.
 */
public final class OutcomeRecorder {
    private final XaCoordinator coordinator;
    private final Supplier<OutletPolicies> policies;
    private final RetryScheduler retries;
    private final MessageEventRecorder steps;
    private final Clock clock;
    private final DeliveryStateMachine states;
    private final WaitingStateMachine waitingStates;

    private final ClaimDao claims;
    private final BackupDao backups;

    public OutcomeRecorder(
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            RetryScheduler retries,
            MessageEventRecorder steps,
            Clock clock) {
        this.coordinator = coordinator;
        this.policies = policies;
        this.retries = retries;
        this.steps = steps;
        this.clock = clock;
        this.states = catalog.deliveryStates();
        this.waitingStates = catalog.waitingStates();

        this.claims = catalog.claims();
        this.backups = catalog.backups();
    }

    /** Records the results of a send route's transfers. The catalog joins the transaction here, after the transfers. */
    List<BrokerMessage> recordAll(List<TransferResult> results) throws IOException {
        claims.lock(
                results.stream().map(result -> result.attempt().message().id()).toList());
        List<BrokerMessage> toPublish = new ArrayList<>();
        List<TransferResult.Written> written = new ArrayList<>();
        List<AttemptId> waiting = new ArrayList<>();
        for (TransferResult result : results) {
            if (result instanceof TransferResult.Failed failed) {
                toPublish.addAll(recordFailure(failed.attempt(), failed.failure()));
            } else if (result instanceof TransferResult.Forwarded forwarded) {
                toPublish.addAll(recordForwarded(forwarded));
            } else if (result instanceof TransferResult.Written done) {
                written.add(done);
            } else {
                waiting.add(result.attempt().id());
            }
        }
        if (!waiting.isEmpty()) {
            waitingStates.markWaiting(waiting, clock.instant());
        }
        toPublish.addAll(recordWrites(written));
        return toPublish;
    }

    /** Marks the delivery as delivered, because its consumer has acknowledged it. */
    public List<BrokerMessage> recordAck(Attempt attempt) {
        return List.copyOf(
                markDelivered(List.of(new TransferResult.Written(attempt, Outlet.Written.NON_TRANSACTIONAL, List.of())))
                        .values());
    }

    /**
     * Counts the failed attempt and schedules the next, or suspends the delivery. Returns the NACK, or the next
     * attempt's placeholder if that is due soon.
     */
    public List<BrokerMessage> recordFailure(Attempt attempt, DeliveryException failure) {
        AttemptId attemptId = attempt.id();
        DeliveryError error = failure.error();
        Instant now = clock.instant();
        // The outlet may exist only on another node. If no node has it, the delivery is suspended as an orphan.
        RetryPolicy retry =
                policies.get().of(attempt.outlet()).map(OutletPolicy::retry).orElse(RetryPolicy.DEFAULT);
        Instant next = error.category() == DeliveryError.Category.TRANSIENT
                ? retry.nextAttemptAt(attempt, failure.retryAfter(), now, ThreadLocalRandom.current())
                        .orElse(null)
                : null;
        if (!states.markFailed(attemptId, error, failure.answer(), next, now)) {
            return List.of();
        }
        steps.record(step(MessageEventType.ATTEMPT_FAILED, attempt, error.description())
                .code(error.code())
                .answer(failure.answer())
                .startedAt(attempt.startedAt()));
        if (next == null) {
            steps.record(step(
                            MessageEventType.SUSPENDED,
                            attempt,
                            "Suspended at outlet " + attempt.outlet() + " after attempt " + attemptId.attempt() + ".")
                    .code(error.code()));
        }
        return next == null
                ? List.of(Notification.of(attempt, attemptId.attempt(), error, now))
                : retries.schedule(new DispatchMessage(attempt.outlet(), attemptId.next(), next));
    }

    /** Starts another attempt if this one's placeholder was handed out over HTTP and never fetched. Otherwise returns empty. */
    public Optional<List<BrokerMessage>> requeueUnfetched(AttemptId attemptId) {
        return states.requeueUnfetched(attemptId, clock.instant()).map(retries::schedule);
    }

    /** Sets the deadline for the consumer, and returns the placeholder to publish for it. */
    private List<BrokerMessage> recordForwarded(TransferResult.Forwarded result) {
        Attempt attempt = result.attempt();
        if (!states.awaitConsumer(attempt.id(), result.deadline(), clock.instant())) {
            return List.of();
        }
        steps.traceStep(
                attempt.message().id(), "forwarded", "Passed to the consumers of outlet " + attempt.outlet() + ".");
        return result.messages();
    }

    /** Records the writes, and undoes those whose delivery was settled during the transfer. */
    private Collection<BrokerMessage> recordWrites(List<TransferResult.Written> results) throws IOException {
        Map<Attempt, BrokerMessage> acks = markDelivered(results);
        List<UUID> handedOver = new ArrayList<>();
        for (TransferResult.Written result : results) {
            if (!acks.containsKey(result.attempt())) {
                result.written().discard().close();
            } else if (result.written().isHandedOver()) {
                handedOver.add(result.attempt().message().id());
            }
        }
        // The receiver may write to a handed-over file, so the payload must be released in this same commit.
        // A backup that has begun in the meantime needs the file unchanged.
        if ((!handedOver.isEmpty() && backups.anyRunning())
                || claims.releaseUnclaimed(handedOver, clock.instant()) < handedOver.size()) {
            throw new IllegalStateException(
                    "A payload got a new claim during its handover, and will be copied instead");
        }
        return acks.values();
    }

    /** Marks the deliveries as delivered, and returns an ACK for each one that was not already settled. */
    private Map<Attempt, BrokerMessage> markDelivered(List<TransferResult.Written> results) {
        Map<Attempt, BrokerMessage> acks = new LinkedHashMap<>();
        if (results.isEmpty()) {
            return acks;
        }
        Map<UUID, String> answers = new HashMap<>();
        results.forEach(result -> Optional.ofNullable(result.written().answer())
                .ifPresent(answer -> answers.put(result.attempt().id().deliveryId(), answer)));
        Map<UUID, Integer> marked = states.markDelivered(
                results.stream().map(result -> result.attempt().id()).toList(),
                answers,
                coordinator.transactionId(),
                clock.instant());
        for (TransferResult.Written result : results) {
            Attempt attempt = result.attempt();
            Integer attempts = marked.get(attempt.id().deliveryId());
            if (attempts != null) {
                result.written().events().forEach(event -> steps.addOutletEvent(attempt, event));
                result.heldMessages().forEach(held -> held.accept().ifPresent(steps::addToJournal));
                steps.record(step(
                                MessageEventType.DELIVERED,
                                attempt,
                                "Delivered to outlet " + attempt.outlet() + " on attempt "
                                        + attempt.id().attempt() + ".")
                        .startedAt(attempt.startedAt())
                        .counts(Map.of("bytes", attempt.message().size()))
                        .counts(result.written().counts())
                        .answer(result.written().answer()));
                acks.put(attempt, Notification.of(attempt, attempts, null, clock.instant()));
            }
        }
        return acks;
    }

    private JournalEntry step(MessageEventType step, Attempt attempt, String text) {
        return steps.entry(step, attempt.message(), text).outlet(attempt.outlet());
    }
}
