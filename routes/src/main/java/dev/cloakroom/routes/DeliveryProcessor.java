package dev.cloakroom.routes;

import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.CannotCreateTransactionException;

/**
 * The route steps that run one outlet's attempts. The catalog joins the transaction only in the last step, after the
 * transfer.
 */
final class DeliveryProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(DeliveryProcessor.class);

    /**
     * How many placeholders that predate this process are treated as interrupted. The broker puts interrupted ones at
     * the head of the queue, so the rest of a backlog need not be recorded.
     */
    private static final int RECORDED_AFTER_START = 1_000;

    private final Outlet outlet;
    private final CrashLoopGuard guard;
    private final AtomicLong takenFromBeforeStart = new AtomicLong();
    private final Services services;
    private final OutcomeRecorder outcomes;
    private final BooleanSupplier isNodeRunning;

    DeliveryProcessor(Outlet outlet, Services services, CrashLoopGuard guard, BooleanSupplier isNodeRunning) {
        this.guard = guard;
        this.outlet = outlet;
        this.isNodeRunning = isNodeRunning;
        this.services = services;
        this.outcomes = new OutcomeRecorder(services);
    }

    /** How a transfer ended. */
    sealed interface TransferResult {
        Attempt attempt();
    }

    private record Succeeded(Attempt attempt, Outlet.Result result) implements TransferResult {}

    record Failed(Attempt attempt, DeliveryException failure) implements TransferResult {}

    /** Runs the attempts that the placeholders ask for. */
    List<TransferResult> transferDue(List<ReceivedMessage> placeholders) {
        List<Attempt> attempts = dueAttempts(placeholders);
        return !attempts.isEmpty() && mayHaveBeenInterrupted(placeholders)
                ? guard.runRecorded(attempts, this::transfer)
                : guard.run(attempts, this::transfer);
    }

    private boolean mayHaveBeenInterrupted(List<ReceivedMessage> placeholders) {
        return placeholders.stream().anyMatch(ReceivedMessage::isRedelivered)
                || (placeholders.stream().anyMatch(guard::predatesThisProcess)
                        && takenFromBeforeStart.getAndAdd(placeholders.size()) < RECORDED_AFTER_START);
    }

    /**
     * Loads the attempts for the placeholders. A duplicate or late placeholder has no attempt, and is only removed from
     * its queue. Attempts are sorted by message name, so that two batches cannot deadlock while they reserve file
     * names.
     */
    private List<Attempt> dueAttempts(List<ReceivedMessage> placeholders) {
        return services
                .catalog()
                .deliveries()
                .findDue(
                        placeholders.stream()
                                .map(placeholder -> placeholder.content(DispatchMessage.class))
                                .distinct()
                                .toList(),
                        services.now())
                .stream()
                .sorted(Comparator.comparing(attempt -> attempt.message().name()))
                .toList();
    }

    private TransferResult transfer(Attempt attempt) {
        services.trace()
                .trace(
                        attempt.message().id(),
                        "attempt",
                        () -> "In transaction " + services.coordinator().transactionId() + ": Attempt "
                                + attempt.id().attempt() + " at outlet " + attempt.outlet() + " begins.");
        try (OutboundPayload payload = new OutboundPayload(attempt, services)) {
            try {
                return new Succeeded(attempt, outlet.send(attempt, payload));
            } catch (DeliveryException e) {
                requireRunning(e);
                return new Failed(attempt, payload.failure().orElse(e));
            } catch (CannotCreateTransactionException e) {
                // The attempt cannot join this transaction. After the rollback it runs alone, and is not counted.
                throw e;
            } catch (Exception | Error e) {
                // A rollback would repeat the attempt forever without counting it. If the database or the broker is the
                // cause, the failure cannot commit either, and the placeholder is redelivered.
                requireRunning(e);
                return new Failed(attempt, payload.failure().orElseGet(() -> unexpected(attempt, e)));
            }
        }
    }

    /**
     * Rolls back while the node is stopping. The shutdown may have caused the failure, and must not use up an attempt.
     */
    private void requireRunning(Throwable failure) {
        if (!isNodeRunning.getAsBoolean()) {
            throw new IllegalStateException("The node is stopping", RedactedException.of(failure));
        }
    }

    private static DeliveryException unexpected(Attempt attempt, Throwable failure) {
        LOG.error(
                "Outlet {} failed unexpectedly on message {}",
                attempt.outlet(),
                attempt.message().id(),
                RedactedException.of(failure));
        return DeliveryException.retryable(
                "io-error",
                "The outlet failed unexpectedly with " + failure.getClass().getSimpleName()
                        + ". The node's log has the stack trace.");
    }

    /** Records the results, and returns the messages to publish with them. */
    List<BrokerMessage> recordResults(List<TransferResult> results) throws IOException {
        services.catalog()
                .claims()
                .lock(results.stream()
                        .map(result -> result.attempt().message().id())
                        .toList());
        List<BrokerMessage> toPublish = new ArrayList<>();
        Map<Attempt, Outlet.Written> written = new LinkedHashMap<>();
        for (TransferResult result : results) {
            if (result instanceof Failed failed) {
                toPublish.addAll(outcomes.recordFailure(failed.attempt(), failed.failure()));
            } else if (((Succeeded) result).result() instanceof Outlet.Forwarded forwarded) {
                toPublish.addAll(outcomes.recordForwarded(result.attempt(), forwarded));
            } else {
                written.put(result.attempt(), (Outlet.Written) ((Succeeded) result).result());
            }
        }
        toPublish.addAll(deliver(written));
        return toPublish;
    }

    private Collection<BrokerMessage> deliver(Map<Attempt, Outlet.Written> written) throws IOException {
        Map<Attempt, BrokerMessage> acks = outcomes.recordSuccesses(written);
        List<UUID> handedOver = new ArrayList<>();
        for (Map.Entry<Attempt, Outlet.Written> entry : written.entrySet()) {
            if (!acks.containsKey(entry.getKey())) {
                entry.getValue().discard().close();
            } else if (entry.getValue().isHandedOver()) {
                handedOver.add(entry.getKey().message().id());
            }
        }
        // The receiver may write to a handed-over file, so the payload must be released in this same commit.
        if (services.catalog().claims().releaseUnclaimed(handedOver, services.now()) < handedOver.size()) {
            throw new IllegalStateException(
                    "A payload got a new claim during its handover, and will be copied instead");
        }
        return acks.values();
    }
}
