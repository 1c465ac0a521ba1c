package dev.cloakroom.notifier.release;

import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.sql.payload.ClaimDao;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.time.Clock;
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

    private final XaCoordinator coordinator;
    private final ClaimDao claims;
    private final Staging staging;
    private final MessageEventRecorder steps;
    private final Warnings warnings;
    private final Clock clock;

    /** Signals that deletions are due. There is one for each store, since each store has its own deletion thread. */
    private final Map<String, Semaphore> deletionsDue = new ConcurrentHashMap<>();

    public PayloadReleaser(
            XaCoordinator coordinator,
            ClaimDao claims,
            Staging staging,
            MessageEventRecorder steps,
            Warnings warnings,
            Clock clock) {
        this.coordinator = coordinator;
        this.claims = claims;
        this.staging = staging;
        this.steps = steps;
        this.warnings = warnings;
        this.clock = clock;
    }

    /**
     * Releases the payloads that have no claim left. Call it whenever a claim may have ended, in a transaction that
     * holds the messages' locks.
     */
    public void releaseIfUnclaimed(List<UUID> messages) {
        claims.releaseUnclaimed(messages, clock.instant());
        // Signal even if nothing was released here, because a handover releases its payload earlier.
        coordinator.afterCommit(() -> deletionsDue.values().forEach(Semaphore::release));
    }

    /** Ends the {@code keep} claims that have expired. */
    public void expireKept() {
        List<UUID> page;
        do {
            page = claims.findKeepExpired(clock.instant(), PAGE_SIZE);
            page.stream()
                    .map(List::of)
                    .forEach(ids -> coordinator.run(() -> {
                        claims.lock(ids);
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

    /** Deletes every released payload of a store, including those left by a crash or by another node. Returns false if any deletion has failed. */
    public boolean deleteReleased(String store) {
        String warning = "deletion from store " + store;
        try {
            staging.deleteReleased(store, steps::notifyDeleted);
            warnings.clear(warning);
            return true;
        } catch (IOException e) {
            warnings.raise(warning, "Store " + store + " cannot delete payloads now: " + Failures.describe(e) + ".");
            return false;
        }
    }
}
