package dev.cloakroom.engine.source;

import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.xa.TimeLimiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Starts and stops sources to match the settings. Only the leader runs them. Each source is started and stopped on a
 * thread of its own, so one that hangs blocks no other.
 */
public final class SourceManager implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

    /** How long the node's start waits for the sources, so that their folders exist when it is ready. */
    private static final Duration START_TIMEOUT = Duration.ofSeconds(2);

    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(12);

    private final Supplier<Routing> routing;
    private final SourceReceiver receiver;
    private final ClusterMembership membership;
    private final BasicPluginContext.Environment environment;
    private final FetchedFiles fetchedFiles;
    private final TaskGroup tasks;
    private final Map<List<String>, SourceRunner> runners = new ConcurrentHashMap<>();

    public SourceManager(
            Supplier<Routing> routing,
            SourceReceiver receiver,
            ClusterMembership membership,
            BasicPluginContext.Environment environment,
            FetchedFiles fetchedFiles) {
        this.routing = routing;
        this.receiver = receiver;
        this.membership = membership;
        this.environment = environment;
        this.fetchedFiles = fetchedFiles;
        this.tasks = environment.scheduler().newGroup();
        tasks.every(Duration.ofHours(1), "crash counts of files", membership.onLeader(receiver::purge));
    }

    /** Starts the sources that are new. Their own tasks then apply later changes. */
    public synchronized void startNewSources() {
        List<BackgroundTask> starts = new ArrayList<>();
        for (SourceSettings source : routing.get().sources()) {
            runners.computeIfAbsent(List.of(source.inbox(), source.type()), key -> {
                SourceRunner runner = new SourceRunner(
                        source.inbox(),
                        source.type(),
                        routing,
                        receiver,
                        () -> new NodeSourceContext(source.inbox(), environment, membership, fetchedFiles),
                        runners.values());
                starts.add(runner::reconcile);
                tasks.every(
                        CHECK_INTERVAL,
                        "the source of inbox " + source.inbox(),
                        membership.onLeader(runner::reconcile));
                return runner;
            });
        }
        runInParallel(starts, START_TIMEOUT);
    }

    @Override
    public void close() {
        List<BackgroundTask> stops = new ArrayList<>(List.of(tasks::close));
        runners.values().forEach(runner -> stops.add(runner::close));
        runInParallel(stops, STOP_TIMEOUT);
        receiver.close();
    }

    /** Work that has not ended at the timeout keeps running. A failed start is repeated and reported by its task. */
    private static void runInParallel(List<BackgroundTask> work, Duration timeout) {
        CompletableFuture.allOf(work.stream()
                        .map(task -> TimeLimiter.start(() -> {
                            task.run();
                            return true;
                        }))
                        .toArray(CompletableFuture<?>[]::new))
                .handle((result, failure) -> true)
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
