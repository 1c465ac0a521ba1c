package dev.cloakroom.routes.jms;

/** Thrown when a message does not belong on its queue. The reason is logged, so it must not quote the message. */
public final class InvalidMessageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidMessageException(String reason) {
        super(reason);
    }
}
