package dev.cloakroom.engine.status;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.task.TaskMonitor;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.report.StatusDao;
import dev.cloakroom.xa.BrokerConnections;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks whether the database, the broker and the stores respond. A frozen one delays callers only briefly. */
public final class HealthChecker {
    private static final Logger LOG = LoggerFactory.getLogger(HealthChecker.class);
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(3);

    private final List<Probe> servers;
    private final List<Probe> all;
    private final TaskMonitor tasks;
    private final Supplier<OutletPolicies> policies;
    private volatile boolean stopping;

    public HealthChecker(
            StatusDao database,
            Map<String, PayloadStore> stores,
            Supplier<OutletPolicies> policies,
            QueueAdmin queues,
            BrokerConnections connections,
            TaskMonitor tasks) {
        this.tasks = tasks;
        this.policies = policies;
        servers = List.of(new Probe("The database", database::ping), new Probe("The broker", () -> {
            queues.ping();
            connections.ping();
        }));
        all = Stream.concat(
                        servers.stream(),
                        stores.entrySet().stream()
                                .map(store -> new Probe("Store " + store.getKey(), store.getValue()::identity)))
                .toList();
    }

    /** Throws unless the node can accept uploads. The error has one sentence for each problem. */
    public void requireReady() {
        failOnProblems(this::problems);
    }

    /** Runs the checks now, and returns one sentence for each problem that keeps the node from accepting uploads. */
    public List<String> problems() {
        return Stream.concat(
                        Stream.concat(
                                unreachable().stream(),
                                policies.get().isOutdated()
                                        ? Stream.of(OutletPolicies.OUTDATED_MESSAGE)
                                        : Stream.empty()),
                        tasks.stopped().stream()
                                .filter(TaskMonitor.StoppedTask::isCritical)
                                .map(task -> "The background task for " + task.name()
                                        + " has stopped. The node's log has the cause."))
                .toList();
    }

    /** Probes the database, the broker and the stores, and returns one sentence for each that does not respond. */
    List<String> unreachable() {
        return problems(all);
    }

    /** Returns how many background tasks hang or keep failing, whether critical or not. */
    public int stoppedTasks() {
        return tasks.stopped().size();
    }

    /** Uses the result of the latest probe. Check this first, because any other call into a frozen mount would hang. */
    public boolean isStoreReachable(String name) {
        return all.stream().noneMatch(probe -> probe.resource.equals("Store " + name) && probe.isSuspect());
    }

    /** Uses the result of the latest probe. */
    public boolean isDatabaseReachable() {
        return !servers.get(0).isSuspect();
    }

    /**
     * Like {@link #requireReady}, but only for the database and the broker. Probes one only if its latest probe failed
     * or is overdue.
     */
    public void requireServers() {
        failOnProblems(() -> problems(servers.stream().filter(Probe::isSuspect).toList()));
    }

    public void stopping() {
        LOG.info("The node is stopping");
        stopping = true;
    }

    /** Starts a probe of the database and of the broker. Runs periodically. */
    public void probeServers() {
        servers.forEach(Probe::begin);
    }

    private void failOnProblems(Supplier<List<String>> check) {
        if (stopping) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The node is stopping. Try again shortly.");
        }
        List<String> obstacles = check.get();
        if (!obstacles.isEmpty()) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, String.join(" ", obstacles));
        }
    }

    private static List<String> problems(List<Probe> probes) {
        probes.forEach(Probe::begin);
        return probes.stream().flatMap(probe -> probe.problem().stream()).toList();
    }

    /** Checks one resource. At most one check runs at a time. */
    private static final class Probe {
        private final String resource;
        private final BackgroundTask check;
        private final Executor thread;
        private volatile CompletableFuture<Optional<String>> result =
                CompletableFuture.completedFuture(Optional.empty());
        private volatile long deadline;
        private volatile boolean hasFailed;

        Probe(String resource, BackgroundTask check) {
            this.resource = resource;
            this.check = check;
            this.thread = Executors.newSingleThreadExecutor(work -> {
                Thread probeThread = new Thread(work, "probe");
                probeThread.setDaemon(true);
                return probeThread;
            });
        }

        synchronized void begin() {
            if (result.isDone()) {
                deadline = System.nanoTime() + PROBE_TIMEOUT.toNanos();
                result = CompletableFuture.supplyAsync(this::runCheck, thread);
            }
        }

        boolean isSuspect() {
            return hasFailed || (!result.isDone() && System.nanoTime() - deadline > 0);
        }

        Optional<String> problem() {
            return result.copy()
                    .completeOnTimeout(
                            Optional.of(resource + " cannot be reached: it does not respond."),
                            deadline - System.nanoTime(),
                            TimeUnit.NANOSECONDS)
                    .join();
        }

        private Optional<String> runCheck() {
            try {
                check.run();
                if (hasFailed) {
                    LOG.info("{} is reachable again", resource);
                }
                hasFailed = false;
                return Optional.empty();
            } catch (Exception | Error e) {
                if (!hasFailed) {
                    LOG.warn("{} cannot be reached: {}", resource, Failures.describe(e));
                }
                hasFailed = true;
                // Leave out the cause: it names hosts and paths, and unauthenticated callers can read this text.
                return Optional.of(resource + " cannot be reached. The node's log has the cause.");
            }
        }
    }
}
