package dev.cloakroom.server.http;

import dev.cloakroom.server.Health;
import java.time.Duration;

/** Lets uploads in while the node has room for them and could commit them. Closing it waits a little for those inside. */
public final class Door implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(10);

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
        uploads.awaitAllFree(GRACE);
    }
}
