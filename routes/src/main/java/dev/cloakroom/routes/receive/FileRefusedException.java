package dev.cloakroom.routes.receive;

/** A watched or fetched file cannot be received, and another attempt would end the same way. */
final class FileRefusedException extends Exception {
    private static final long serialVersionUID = 1;

    FileRefusedException(String reason) {
        super(reason);
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
