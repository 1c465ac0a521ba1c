package dev.cloakroom.client;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A failure that no repeat would mend. */
final class Hopeless extends IOException {
    private static final long serialVersionUID = 1;

    Hopeless(@Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
