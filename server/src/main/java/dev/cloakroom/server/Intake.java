package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.receive.Feed;
import dev.cloakroom.routes.receive.FeedRoute;
import dev.cloakroom.routes.receive.Receiver;
import dev.cloakroom.routes.receive.Watch;
import dev.cloakroom.routes.receive.WatchedFolder;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.staging.folder.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the ways in that fetch their own files in step with the configuration. One node runs them for all. */
final class Intake implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Intake.class);

    private final Supplier<Config> settings;
    private final Receiver receiver;
    private final Membership membership;
    private final Sweepers watchers;
    private final Set<Path> watched = new HashSet<>();
    private final Map<String, Running> feeds = new ConcurrentHashMap<>();

    private record Running(AtomicReference<Feed> feed, CamelContext camel) {}

    Intake(Supplier<Config> settings, Receiver receiver, Membership membership, TaskMonitor tasks) {
        this.watchers = new Sweepers(tasks);
        this.settings = settings;
        this.receiver = receiver;
        this.membership = membership;
    }

    /** One round of the sweeper. */
    synchronized void follow() throws Exception {
        Config.Inboxes inboxes = settings.get().inboxes();
        inboxes.watches().stream().filter(watch -> watched.add(watch.path())).forEach(this::startWatching);
        Map<String, Feed> wanted = inboxes.feeds().stream()
                .collect(Collectors.toMap(
                        feed -> feed.inbox().name() + " " + feed.uri().text(), Function.identity()));
        for (String gone :
                feeds.keySet().stream().filter(key -> !wanted.containsKey(key)).toList()) {
            CamelContext camel = requireNonNull(feeds.get(gone)).camel();
            // The file that it is reading is finished first, so that its successor does not take it too.
            camel.getShutdownStrategy().setTimeout(Duration.ofDays(1).toSeconds());
            camel.stop();
            feeds.remove(gone);
        }
        for (Map.Entry<String, Feed> feed : wanted.entrySet()) {
            if (!feeds.containsKey(feed.getKey())) {
                AtomicReference<Feed> current = new AtomicReference<>(feed.getValue());
                feeds.put(
                        feed.getKey(),
                        new Running(current, FeedRoute.start(() -> requireNonNull(current.get()), receiver)));
            }
            requireNonNull(feeds.get(feed.getKey())).feed().set(feed.getValue());
        }
    }

    @Override
    public void close() {
        feeds.values().forEach(running -> running.camel().stop());
        watchers.close();
    }

    /** A folder keeps its one thread, whatever becomes of its inbox, so that no two take its files at once. */
    private void startWatching(Watch first) {
        try {
            Disk.createFolders(first.path());
        } catch (IOException e) {
            LOG.warn(
                    "The folder {} cannot be created, and is watched once it exists: {}",
                    first.path(),
                    Faults.describe(e));
        }
        AtomicReference<WatchedFolder> folder = new AtomicReference<>(new WatchedFolder(first, receiver));
        Duration pause = Collections.min(List.of(first.settle().dividedBy(2).plusMillis(1), Duration.ofSeconds(1)));
        watchers.every(pause, "files in " + first.path(), membership.once(() -> {
            for (Watch watch : settings.get().inboxes().watches()) {
                if (watch.path().equals(first.path())) {
                    folder.updateAndGet(old -> old.watch().equals(watch) ? old : new WatchedFolder(watch, receiver))
                            .poll();
                }
            }
        }));
    }
}
