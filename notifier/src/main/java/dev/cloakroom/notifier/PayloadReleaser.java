package dev.cloakroom.notifier;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.routes.LifecycleStep;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Releases a payload when its last claim ends, and deletes the bytes after that has been committed. */
public final class PayloadReleaser {
    private static final int PAGE_SIZE = 100;

    private final Services services;

    /** Signals that deletions are due. There is one for each store, since each store has its own deletion thread. */
    private final Map<String, Semaphore> deletionsDue = new ConcurrentHashMap<>();

    public PayloadReleaser(Services services) {
        this.services = services;
    }

    /**
     * Releases the payloads that have no claim left. Call it whenever a claim may have ended, in a transaction that
     * holds the messages' locks.
     */
    public void releaseIfUnclaimed(List<UUID> messages) {
        services.catalog().claims().releaseUnclaimed(messages, services.now());
        // Signal even if nothing was released here, because a handover releases its payload earlier.
        services.coordinator().afterCommit(() -> deletionsDue.values().forEach(Semaphore::release));
    }

    /** Ends the {@code keep} claims that have expired. */
    public void expireKept() {
        List<UUID> page;
        do {
            page = services.catalog().claims().findKeepExpired(services.now(), PAGE_SIZE);
            page.stream()
                    .map(List::of)
                    .forEach(ids -> services.coordinator().run(() -> {
                        services.catalog().claims().lock(ids);
                        releaseIfUnclaimed(ids);
                    }));
        } while (page.size() == PAGE_SIZE);
    }

    /** Blocks a store's deletion thread until this node releases a payload, or until the timeout. */
    public void awaitRelease(String store, Duration timeout) throws InterruptedException {
        Semaphore due = deletionsDue.computeIfAbsent(store, first -> new Semaphore(0));
        if (due.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
            due.drainPermits();
        }
    }

    /** Deletes every released payload of a store, including those left by a crash or by another node. */
    public void deleteReleased(String store) {
        String warning = "deletion from store " + store;
        try {
            services.staging()
                    .deleteReleased(
                            store,
                            id -> services.stepListener()
                                    .accept(new JournalEntry(JournalTopics.MESSAGE, "info", "The payload is deleted.")
                                            .message(id)
                                            .step(LifecycleStep.DELETED.toString())));
            services.warnings().clear(warning);
        } catch (IOException e) {
            services.warnings()
                    .raise(
                            warning,
                            "Store " + store + " cannot delete payloads now: " + Failures.describe(e) + ".");
        }
    }
}
