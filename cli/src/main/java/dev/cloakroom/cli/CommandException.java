package dev.cloakroom.cli;

import org.jspecify.annotations.Nullable;

/** Fails a command with an exit status. The message is the complete explanation for the user. */
final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    CommandException(int status, @Nullable String message) {
        super(message);
        this.status = status;
    }

    int status() {
        return status;
    }
}
