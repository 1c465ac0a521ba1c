package dev.cloakroom.cli;

import org.jspecify.annotations.Nullable;

/** A command has failed, for a reason that its message gives in full. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    Failure(int status, @Nullable String message) {
        super(message);
        this.status = status;
    }

    int status() {
        return status;
    }
}
