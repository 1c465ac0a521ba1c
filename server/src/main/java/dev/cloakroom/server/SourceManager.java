package dev.cloakroom.server;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.routes.Services;
import dev.cloakroom.connectors.camel.source.CamelSourceSettings;
import dev.cloakroom.connectors.watch.FolderSourceSettings;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.connectors.watch.WatchedFolder;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the configured sources, which are watched folders and Camel sources. Only the leader runs them. Each source has
 * its own threads, so one that hangs blocks no other.
 */
final class SourceManager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceManager.class);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration CREATE_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(12);

    private final Supplier<Config> config;
    private final Services services;
    private final SourceReceiver receiver;
    private final ClusterMembership membership;
    private final TaskScheduler workers;
    private final Set<Path> watched = new HashSet<>();
    private final Map<String, CamelSourceRunner> feeds = new ConcurrentHashMap<>();

    SourceManager(
            Supplier<Config> config,
            Services services,
            SourceReceiver receiver,
            ClusterMembership membership,
            TaskScheduler workers) {
        this.config = config;
        this.services = services;
        this.receiver = receiver;
        this.membership = membership;
        this.workers = workers;
        workers.every(Duration.ofHours(1), "crash counts of files", membership.onLeader(receiver::purge));
    }

    /** Starts threads for the sources that are new in the configuration. */
    synchronized void applyConfig() {
        List<FolderSourceSettings> added = new ArrayList<>();
        for (FolderSourceSettings watch : watches().toList()) {
            if (watched.add(watch.path())) {
                added.add(watch);
            }
        }
        runInParallel(
                added.stream().<Runnable>map(watch -> () -> createFolder(watch)).toList(), CREATE_TIMEOUT);
        added.forEach(this::startWatching);
        for (CamelSourceSettings feed : config.get().inboxes().camelSources()) {
            feeds.computeIfAbsent(feed.inbox().name(), this::startRunner);
        }
    }

    @Override
    public void close() {
        List<Runnable> stops = new ArrayList<>(List.of(workers::close));
        feeds.values().forEach(runner -> stops.add(runner::close));
        runInParallel(stops, STOP_TIMEOUT);
        receiver.close();
    }

    private Stream<FolderSourceSettings> watches() {
        Config.Inboxes inboxes = config.get().inboxes();
        return Stream.concat(
                inboxes.folderSources().stream(),
                inboxes.camelSources().stream().flatMap(feed -> feed.originals().stream()));
    }

    private CamelSourceRunner startRunner(String inbox) {
        CamelSourceRunner runner =
                new CamelSourceRunner(inbox, () -> config.get().inboxes().camelSources(), receiver, services);
        workers.every(
                SECOND.dividedBy(4),
                "the source of inbox " + inbox,
                membership.onLeader(() -> runner.applyConfig(feeds.values())));
        return runner;
    }

    /** The threads and settle times belong to the folder, so they are kept when its inbox changes. */
    private void startWatching(FolderSourceSettings first) {
        Path path = first.path();
        WatchedFolder folder = new WatchedFolder(path, receiver, services);
        Duration pause = Collections.min(List.of(first.settle().dividedBy(2).plusMillis(1), SECOND));
        workers.every(pause, "files in " + path, whileWatched(path, folder, folder::poll));
        workers.every(SECOND, "kept and ignored files in " + path, whileWatched(path, folder, folder::inspect));
    }

    private TaskScheduler.BackgroundTask whileWatched(
            Path path, WatchedFolder folder, IOConsumer<FolderSourceSettings> task) {
        return membership.onLeader(() -> {
            Optional<FolderSourceSettings> watch =
                    watches().filter(other -> other.path().equals(path)).findFirst();
            if (watch.isPresent()) {
                task.accept(watch.get());
            } else {
                folder.clearWarnings();
            }
        });
    }

    private static void createFolder(FolderSourceSettings watch) {
        try {
            if (watch.takesNewFiles()) {
                DurableFiles.createFolders(watch.path());
            }
        } catch (IOException e) {
            LOG.warn(
                    "The folder {} cannot be created. It will be watched as soon as it exists: {}",
                    watch.path(),
                    Failures.describe(e));
        }
    }

    /** Waits until the tasks end or the timeout passes. Unfinished tasks keep running. */
    private static void runInParallel(List<Runnable> tasks, Duration timeout) {
        CompletableFuture.allOf(tasks.stream()
                        .map(task -> CompletableFuture.runAsync(task, work -> {
                            Thread thread = new Thread(work, "intake");
                            thread.setDaemon(true);
                            thread.start();
                        }))
                        .toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
