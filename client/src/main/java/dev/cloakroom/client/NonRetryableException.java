package dev.cloakroom.client;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An I/O failure that a retry cannot fix. {@link Backoff} rethrows it at once. */
final class NonRetryableException extends IOException {
    private static final long serialVersionUID = 1;

    NonRetryableException(@Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
