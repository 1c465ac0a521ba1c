package dev.cloakroom.routes.send;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.jms.ReceivedMessage;
import dev.cloakroom.routes.task.CrashIsolationLock;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.delivery.RunningAttemptDao;
import dev.cloakroom.sql.delivery.RunningAttemptDao.Crashes;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops a delivery from crashing the node at every start. An attempt that was running at several crashes in a row runs
 * alone, and fails permanently if the node crashes again meanwhile. All send routes of a node share one guard.
 *
 * <p>Only the transfer is recorded, so a crash in a commit counts against no delivery.
 */
public final class CrashLoopGuard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CrashLoopGuard.class);

    /** The first crash is often not recorded, so isolation starts after three or four crashes. */
    private static final int CRASHES_BEFORE_ISOLATION = 3;

    private final RunningAttemptDao records;
    private final String instanceId;
    private final long startedAtMillis;
    private final CrashIsolationLock gate = new CrashIsolationLock(Duration.ofSeconds(30));
    private final Set<AttemptId> running = ConcurrentHashMap.newKeySet();

    public CrashLoopGuard(RunningAttemptDao records, String instanceId, Clock clock) {
        this.records = records;
        this.instanceId = instanceId;
        this.startedAtMillis = clock.millis();
        records.deleteOutdated();
    }

    /** Returns the node's only gate, which is shared by all work that may have to run alone. */
    public CrashIsolationLock gate() {
        return gate;
    }

    /**
     * Returns whether an earlier process could have taken the placeholder. The broker's delivery count cannot tell,
     * because it does not survive a restart of the broker.
     */
    boolean predatesThisProcess(ReceivedMessage placeholder) {
        return placeholder.sentAtMillis() < startedAtMillis;
    }

    /** Runs transfers that no crash can have interrupted. It does not use the database. */
    List<TransferResult> run(List<Attempt> attempts, Function<Attempt, TransferResult> transfer) {
        return attempts.stream()
                .map(attempt -> gate.run(() -> transfer.apply(attempt)))
                .toList();
    }

    /** Runs transfers that a crash may have interrupted, and records their start and end. */
    List<TransferResult> runRecorded(List<Attempt> attempts, Function<Attempt, TransferResult> transfer) {
        List<AttemptId> attemptIds =
                new ArrayList<>(attempts.stream().map(Attempt::id).toList());
        Map<UUID, Crashes> history = records.start(attemptIds, instanceId);
        // Attempts that crashed while isolated keep their record, in case the node crashes again before their
        // suspension commits.
        attemptIds.removeIf(
                attemptId -> requireNonNull(history.get(attemptId.deliveryId())).whileIsolated());
        running.addAll(attemptIds);
        try {
            return attempts.stream()
                    .map(attempt -> runOne(
                            attempt, requireNonNull(history.get(attempt.id().deliveryId())), transfer))
                    .toList();
        } finally {
            records.end(attemptIds);
            attemptIds.forEach(running::remove);
        }
    }

    /** Clears the records of running transfers, because an orderly stop must not count as a crash. */
    @Override
    public void close() {
        if (!running.isEmpty()) {
            records.end(List.copyOf(running));
        }
    }

    private TransferResult runOne(Attempt attempt, Crashes crashes, Function<Attempt, TransferResult> transfer) {
        if (crashes.whileIsolated()) {
            return new TransferResult.Failed(
                    attempt,
                    DeliveryException.permanent(
                            "node-crashed",
                            "The node crashed several times in a row during this delivery, the last time while it ran alone."
                                    + " Find the cause in the node's log, fix it, and retry."));
        }
        if (crashes.count() < CRASHES_BEFORE_ISOLATION) {
            return gate.run(() -> transfer.apply(attempt));
        }
        return gate.runIsolated(() -> {
            LOG.warn(
                    "The delivery of message {} to outlet {} was running at several crashes in a row, and now runs alone",
                    attempt.message().id(),
                    attempt.outlet());
            records.markIsolated(attempt.id(), instanceId);
            try {
                return transfer.apply(attempt);
            } finally {
                // Clear the record at once, because the next isolated transfer may be the one that crashes the node.
                records.end(List.of(attempt.id()));
            }
        });
    }
}
