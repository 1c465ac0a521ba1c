package dev.cloakroom.server;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.xa.BrokerConnections;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows whether the node's parts answer. One that is frozen makes no caller wait for long. */
public final class Health {
    private static final Logger LOG = LoggerFactory.getLogger(Health.class);
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final List<Probe> servers;
    private final List<Probe> all;
    private final TaskMonitor tasks;
    private final Supplier<Policies> policies;
    private volatile boolean stopping;

    Health(Services services, Queues queues, BrokerConnections connections, TaskMonitor tasks) {
        this.tasks = tasks;
        this.policies = services.policies();
        servers = List.of(new Probe("The database", services.catalog().totals()::ping), new Probe("The broker", () -> {
            queues.ping();
            connections.ping();
        }));
        all = Stream.concat(
                        servers.stream(),
                        services.staging().stores().entrySet().stream()
                                .map(store -> new Probe("Store " + store.getKey(), store.getValue()::identity)))
                .toList();
    }

    /** Refuses with a sentence for each thing that keeps the node from taking uploads. */
    public void requireReady() {
        require(this::obstacles);
    }

    /** The same sentences, which it asks for anew. */
    public List<String> obstacles() {
        return Stream.concat(
                        Stream.concat(
                                unreachable().stream(),
                                policies.get().isOutdated() ? Stream.of(Policies.OUTDATED) : Stream.empty()),
                        tasks.stopped().stream()
                                .filter(TaskMonitor.StoppedTask::isCritical)
                                .map(task -> "The background task for " + task.name()
                                        + " has stopped. The node's log has the cause."))
                .toList();
    }

    /** A sentence for each of the database, the broker and the stores that does not answer now. */
    List<String> unreachable() {
        return obstacles(all);
    }

    /** How many background tasks hang or keep failing, critical or not. */
    public int stoppedTasks() {
        return tasks.stopped().size();
    }

    /** By its latest answer. Asking a frozen mount anything else would hang. */
    public boolean reachesStore(String name) {
        return all.stream().noneMatch(probe -> probe.part.equals("Store " + name) && probe.isSuspect());
    }

    /** By its latest answer. */
    public boolean reachesDatabase() {
        return !servers.get(0).isSuspect();
    }

    /** As {@link #requireReady}, for the database and the broker, which are asked only if they have lately failed. */
    public void requireServers() {
        require(() -> obstacles(servers.stream().filter(Probe::isSuspect).toList()));
    }

    public void stopping() {
        LOG.info("The node is stopping");
        stopping = true;
    }

    /** One round of the sweeper. */
    void watch() {
        servers.forEach(Probe::begin);
    }

    private void require(Supplier<List<String>> check) {
        if (stopping) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The node is stopping. Try again shortly.");
        }
        List<String> obstacles = check.get();
        if (!obstacles.isEmpty()) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, String.join(" ", obstacles));
        }
    }

    private static List<String> obstacles(List<Probe> probes) {
        probes.forEach(Probe::begin);
        return probes.stream().flatMap(probe -> probe.obstacle().stream()).toList();
    }

    /** Asks one part, one question at a time. */
    private static final class Probe {
        private final String part;
        private final Sweepers.Sweep question;
        private final Executor thread;
        private volatile CompletableFuture<Optional<String>> answer =
                CompletableFuture.completedFuture(Optional.empty());
        private volatile long deadline;
        private volatile boolean hasFailed;

        Probe(String part, Sweepers.Sweep question) {
            this.part = part;
            this.question = question;
            this.thread = Executors.newSingleThreadExecutor(work -> {
                Thread asker = new Thread(work, "probe");
                asker.setDaemon(true);
                return asker;
            });
        }

        synchronized void begin() {
            if (answer.isDone()) {
                deadline = System.nanoTime() + PATIENCE.toNanos();
                answer = CompletableFuture.supplyAsync(this::ask, thread);
            }
        }

        boolean isSuspect() {
            return hasFailed || (!answer.isDone() && System.nanoTime() - deadline > 0);
        }

        Optional<String> obstacle() {
            return answer.copy()
                    .completeOnTimeout(
                            Optional.of(part + " cannot be reached: it does not answer."),
                            deadline - System.nanoTime(),
                            TimeUnit.NANOSECONDS)
                    .join();
        }

        private Optional<String> ask() {
            try {
                question.run();
                if (hasFailed) {
                    LOG.info("{} is reached again", part);
                }
                hasFailed = false;
                return Optional.empty();
            } catch (Exception | Error e) {
                if (!hasFailed) {
                    LOG.warn("{} cannot be reached: {}", part, Faults.describe(e));
                }
                hasFailed = true;
                // Anybody may ask, and the cause names hosts and paths.
                return Optional.of(part + " cannot be reached. The node's log has the cause.");
            }
        }
    }
}
