package dev.cloakroom.routes.receive;

/** Thrown when a watched or fetched file cannot be received, and a retry would fail in the same way. */
final class FileRefusedException extends Exception {
    private static final long serialVersionUID = 1;

    FileRefusedException(String reason) {
        super(reason);
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
