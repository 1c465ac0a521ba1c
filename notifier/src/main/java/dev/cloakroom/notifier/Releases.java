package dev.cloakroom.notifier;

import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Topics;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Releases a payload when its last claim ends, and deletes the bytes after that has been committed. */
public final class Releases {
    private static final int PAGE = 100;

    private final Services services;
    private final Semaphore deletionsDue = new Semaphore(0);

    public Releases(Services services) {
        this.services = services;
    }

    /** To be called, in the thread's transaction and under the messages' locks, whenever a claim on them may have ended. */
    public void claimsEnded(List<UUID> messages) {
        services.catalog().claims().releaseUnclaimed(messages, services.now());
        // Even if none is released here: one that was handed over has been already.
        services.coordinator().afterCommit(deletionsDue::release);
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

    /** Returns when a payload has been released on this node, or else after the time. */
    public void awaitRelease(Duration time) throws InterruptedException {
        if (deletionsDue.tryAcquire(time.toMillis(), TimeUnit.MILLISECONDS)) {
            deletionsDue.drainPermits();
        }
    }

    /** Deletes every released payload, those that a crash or another node left included. */
    public void deleteReleased() {
        services.staging()
                .deleteReleased(id -> services.steps()
                        .accept(new Entry(Topics.MESSAGE, "info", "The payload is deleted.")
                                .message(id)
                                .step(Step.DELETED.toString())));
    }
}
