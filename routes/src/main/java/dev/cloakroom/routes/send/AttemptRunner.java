package dev.cloakroom.routes.send;

import dev.cloakroom.journal.Spans;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.jms.ReceivedMessage;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.CannotCreateTransactionException;

/** Loads the attempts that placeholders ask for, and calls their outlet. It does not write to the catalog. */
public final class AttemptRunner {
    private static final Logger LOG = LoggerFactory.getLogger(AttemptRunner.class);

    private final OutboundPayloadFactory payloads;
    private final PlaceholderFactory placeholders;
    private final MessageEventRecorder events;
    private final Spans spans;
    private final Clock clock;
    private final DeliveryDao deliveries;

    public AttemptRunner(
            Catalog catalog,
            OutboundPayloadFactory payloads,
            PlaceholderFactory placeholders,
            MessageEventRecorder events,
            Spans spans,
            Clock clock) {
        this.payloads = payloads;
        this.placeholders = placeholders;
        this.events = events;
        this.spans = spans;
        this.clock = clock;
        this.deliveries = catalog.deliveries();
    }

    /**
     * Loads the attempts for the placeholders. A duplicate or late placeholder has no attempt, and is only removed from
     * its queue. Attempts are sorted by message name, so that two batches cannot deadlock while they reserve file
     * names.
     */
    List<Attempt> findDue(List<ReceivedMessage> received) {
        List<DispatchMessage> dispatches = received.stream()
                .map(placeholder -> placeholder.content(DispatchMessage.class))
                .distinct()
                .toList();
        return deliveries.findDue(dispatches, clock.instant()).stream()
                .sorted(Comparator.comparing(attempt -> attempt.message().name()))
                .toList();
    }

    /** Runs one attempt in the current transaction. It throws only if the attempt must be rolled back, and not counted. */
    TransferResult transfer(Attempt attempt, Outlet outlet, OutletPolicy policy, BooleanSupplier isNodeRunning) {
        events.trace(
                attempt.message().id(),
                "attempt",
                () -> "Attempt " + attempt.id().attempt() + " at outlet " + attempt.outlet() + " begins.");
        try (Spans.OpenSpan span = spans.attempt(attempt)) {
            TransferResult result = send(
                    attempt.withMessage(attempt.message().withTraceparent(span.traceparent())),
                    outlet,
                    policy,
                    isNodeRunning);
            if (result instanceof TransferResult.Failed failed) {
                span.fail(failed.failure().error().code());
            }
            return result;
        }
    }

    private TransferResult send(Attempt attempt, Outlet outlet, OutletPolicy policy, BooleanSupplier isNodeRunning) {
        try (OutboundPayload payload = payloads.create(attempt, policy.timeouts())) {
            try {
                return toTransferResult(attempt, outlet.send(attempt, payload), policy, payload);
            } catch (CannotCreateTransactionException e) {
                // The attempt cannot join this transaction. After the rollback it runs alone, and is not counted.
                throw e;
            } catch (Exception | Error e) {
                if (!isNodeRunning.getAsBoolean()) {
                    // The shutdown may have caused the failure, and must not use up an attempt.
                    throw new IllegalStateException("The node is stopping", RedactedException.of(e));
                }
                // A rollback would repeat the attempt forever without counting it. If the database or the broker is the
                // cause, the failure cannot commit either, and the placeholder is redelivered.
                return new TransferResult.Failed(attempt, payload.failure().orElseGet(() -> toFailure(attempt, e)));
            }
        }
    }

    private TransferResult toTransferResult(
            Attempt attempt, Outlet.@Nullable Result result, OutletPolicy policy, OutboundPayload payload)
            throws DeliveryException, IOException {
        if (result instanceof Outlet.Written written) {
            requireValid(written, payload);
            return new TransferResult.Written(attempt, written, payload.heldMessages());
        }
        if (!(result instanceof Outlet.Forwarded forwarded)) {
            throw invalidResult("returned no result");
        }
        ConsumerTimeouts timeouts = policy.timeouts();
        if (timeouts == null) {
            throw invalidResult("forwarded a placeholder, although its type does not await an ACK");
        }
        String queue = forwarded.queue();
        if (queue != null && !queue.equals(policy.consumerQueue())) {
            throw invalidResult(
                    "forwarded a placeholder to " + Json.write(queue) + ", which is not its consumer queue");
        }
        Instant deadline = clock.instant().plus(timeouts.fetch());
        return new TransferResult.Forwarded(
                attempt,
                deadline,
                queue == null ? List.of() : List.of(placeholders.message(attempt, timeouts, queue, deadline)));
    }

    private static void requireValid(Outlet.Written written, OutboundPayload payload)
            throws DeliveryException, IOException {
        boolean isDamaged = payload.failure()
                .filter(failure -> failure.error().category() == DeliveryError.Category.PERMANENT)
                .isPresent();
        if (isDamaged || (written.isHandedOver() && payload.fileToHandOver().isEmpty())) {
            written.discard().close();
            throw invalidResult(
                    isDamaged ? "ignored that the payload is damaged" : "took a staged file that it was not offered");
        }
    }

    private static DeliveryException invalidResult(String problem) {
        return DeliveryException.retryable("io-error", "The outlet " + problem + ". This is a bug in its plug-in.");
    }

    private static DeliveryException toFailure(Attempt attempt, Throwable failure) {
        if (failure instanceof DeliveryException reported) {
            return reported;
        }
        LOG.error(
                "Outlet {} failed unexpectedly with {} on message {}",
                attempt.outlet(),
                failure.getClass().getSimpleName(),
                attempt.message().id(),
                RedactedException.of(failure));
        return DeliveryException.retryable(
                "io-error",
                "The outlet failed unexpectedly with " + failure.getClass().getSimpleName()
                        + ". The node's log has the stack trace.");
    }
}
