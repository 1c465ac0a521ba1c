package dev.cloakroom.server.http;

import dev.cloakroom.engine.status.HealthChecker;
import java.time.Duration;

/**
 * Admits an upload only if a slot is free and the database and the broker are reachable. Closing it waits briefly for
 * running uploads.
 */
public final class UploadLimiter implements AutoCloseable {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);

    private final ConcurrencyLimit uploads;
    private final HealthChecker health;

    public UploadLimiter(int maxUploads, HealthChecker health) {
        this.uploads = new ConcurrencyLimit(maxUploads, "uploads (http.maxUploads)");
        this.health = health;
    }

    ConcurrencyLimit.Slot acquire() {
        health.requireServers();
        return uploads.acquire();
    }

    /** Admits an upload that does not come over HTTP. Run the result once, when it has ended. */
    public Runnable admit() {
        return acquire()::close;
    }

    @Override
    public void close() {
        health.stopping();
        uploads.awaitAllFree(SHUTDOWN_TIMEOUT);
    }
}
