package dev.cloakroom.notifier;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Releases a payload when its last claim ends, and deletes the bytes after that has been committed. */
public final class Releases {
    private static final int PAGE = 100;

    private final Services services;

    /** For each store, since each has its own deleting thread. */
    private final Map<String, Semaphore> deletionsDue = new ConcurrentHashMap<>();

    public Releases(Services services) {
        this.services = services;
    }

    /** To be called, in the thread's transaction and under the messages' locks, whenever a claim on them may have ended. */
    public void claimsEnded(List<UUID> messages) {
        services.catalog().claims().releaseUnclaimed(messages, services.now());
        // Even if none is released here: one that was handed over has been already.
        services.coordinator().afterCommit(() -> deletionsDue.values().forEach(Semaphore::release));
    }

    /** Ends the claims of {@code keep} that have run out. */
    public void expireKept() {
        List<UUID> page;
        do {
            page = services.catalog().claims().keptTooLong(services.now(), PAGE);
            page.stream()
                    .map(List::of)
                    .forEach(one -> services.coordinator().run(() -> {
                        services.catalog().claims().lock(one);
                        claimsEnded(one);
                    }));
        } while (page.size() == PAGE);
    }

    /** Blocks a store's deletion thread until this node releases a payload, or until the timeout. */
    public void awaitRelease(String store, Duration time) throws InterruptedException {
        Semaphore due = deletionsDue.computeIfAbsent(store, first -> new Semaphore(0));
        if (due.tryAcquire(time.toMillis(), TimeUnit.MILLISECONDS)) {
            due.drainPermits();
        }
    }

    /** Deletes every released payload of a store, those that a crash or another node left included. */
    public void deleteReleased(String store) {
        String warning = "deletion from store " + store;
        try {
            services.staging()
                    .deleteReleased(
                            store,
                            id -> services.steps()
                                    .accept(new Entry(Topics.MESSAGE, "info", "The payload is deleted.")
                                            .message(id)
                                            .step(Step.DELETED.toString())));
            services.warnings().clear(warning);
        } catch (IOException e) {
            services.warnings()
                    .raise(warning, "Store " + store + " cannot delete payloads now: " + Faults.describe(e) + ".");
        }
    }
}
