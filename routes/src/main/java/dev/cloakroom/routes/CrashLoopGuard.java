package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.RunningAttemptDao;
import dev.cloakroom.sql.RunningAttemptDao.Crashes;
import dev.cloakroom.sql.Turn;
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

    /** The first crash is often not recorded, so this means three or four in all. */
    private static final int CRASHES_BEFORE_ISOLATION = 3;

    private final RunningAttemptDao records;
    private final String life;
    private final long startedAtMillis = System.currentTimeMillis();
    private final IsolationGate gate = new IsolationGate(Duration.ofSeconds(30));
    private final Set<Turn> running = ConcurrentHashMap.newKeySet();

    public CrashLoopGuard(Services services) {
        this.records = services.catalog().runningAttempts();
        this.life = services.coordinator().life().id();
        records.deleteOutdated();
    }

    /** The node's one gate, for all work that may have to run alone. */
    public IsolationGate gate() {
        return gate;
    }

    /** Whether an earlier process could have taken the placeholder. The broker's own count does not survive its restart. */
    boolean predatesThisProcess(ReceivedMessage placeholder) {
        return placeholder.sentAtMillis() < startedAtMillis;
    }

    /** Runs transfers that no crash can have interrupted. It does not use the database. */
    List<Sending.Result> run(List<Attempt> attempts, Function<Attempt, Sending.Result> transfer) {
        return attempts.stream()
                .map(attempt -> gate.run(() -> transfer.apply(attempt)))
                .toList();
    }

    /** Runs transfers that a crash may have interrupted, and records their start and end. */
    List<Sending.Result> runRecorded(List<Attempt> attempts, Function<Attempt, Sending.Result> transfer) {
        List<Turn> turns = new ArrayList<>(attempts.stream().map(Attempt::turn).toList());
        Map<UUID, Crashes> history = records.start(turns, life);
        // These keep their record, in case another crash comes before their suspension commits.
        turns.removeIf(turn -> requireNonNull(history.get(turn.deliveryId())).whileIsolated());
        running.addAll(turns);
        try {
            return attempts.stream()
                    .map(attempt -> runOne(
                            attempt, requireNonNull(history.get(attempt.turn().deliveryId())), transfer))
                    .toList();
        } finally {
            records.end(turns);
            turns.forEach(running::remove);
        }
    }

    /** A transfer that outlasts an orderly stop was not interrupted by a crash. */
    @Override
    public void close() {
        if (!running.isEmpty()) {
            records.end(List.copyOf(running));
        }
    }

    private Sending.Result runOne(Attempt attempt, Crashes crashes, Function<Attempt, Sending.Result> transfer) {
        if (crashes.whileIsolated()) {
            return new Sending.Failed(
                    attempt,
                    Refusal.forGood(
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
            records.markIsolated(attempt.turn(), life);
            try {
                return transfer.apply(attempt);
            } finally {
                // At once, because the next isolated transfer may be the one that crashes the node.
                records.end(List.of(attempt.turn()));
            }
        });
    }
}
