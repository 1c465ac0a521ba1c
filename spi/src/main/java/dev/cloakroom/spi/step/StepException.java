package dev.cloakroom.spi.step;

/** A step rejects its input. The sender gets {@code 422 step-failed} with this message, so it must hold no secret. */
public final class StepException extends Exception {
    private static final long serialVersionUID = 1;

    public StepException(String message) {
        super(message);
    }

    /** The sender sees only the message, and not that of the cause. */
    public StepException(String message, Throwable cause) {
        super(message, cause);
    }
}
