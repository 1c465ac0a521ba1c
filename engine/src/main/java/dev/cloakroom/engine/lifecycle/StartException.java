package dev.cloakroom.engine.lifecycle;

import dev.cloakroom.spi.io.Failures;

/** The node cannot start, for a reason outside its configuration. The message says what to do. */
public final class StartException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StartException(String message) {
        super(message);
    }

    StartException(String what, Exception cause) {
        super(what + ": " + Failures.describe(cause) + ".", cause);
    }
}
