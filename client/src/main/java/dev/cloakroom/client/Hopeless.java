package dev.cloakroom.client;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An I/O failure that a retry cannot fix. {@link Backoff} rethrows it at once. */
final class Hopeless extends IOException {
    private static final long serialVersionUID = 1;

    Hopeless(@Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
