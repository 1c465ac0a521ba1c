package dev.cloakroom.server.http;

import dev.cloakroom.server.Health;
import java.time.Duration;

/**
 * Admits an upload only if a slot is free and the database and the broker are reachable. Closing it waits briefly for
 * running uploads.
 */
public final class Door implements AutoCloseable {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);

    private final Slots uploads;
    private final Health health;

    public Door(int maxUploads, Health health) {
        this.uploads = new Slots(maxUploads, "uploads (http.maxUploads)");
        this.health = health;
    }

    Slots.Slot enter() {
        health.requireServers();
        return uploads.take();
    }

    @Override
    public void close() {
        health.stopping();
        uploads.awaitAllFree(SHUTDOWN_TIMEOUT);
    }
}
