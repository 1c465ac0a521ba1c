package dev.cloakroom.spi.source;

/** The inbox will never take this payload, for example because it is too large. The message says why. */
public final class PayloadRejectedException extends Exception {
    private static final long serialVersionUID = 1;

    private final String reason;

    public PayloadRejectedException(String reason) {
        super(reason);
        this.reason = reason;
    }

    public String reason() {
        return reason;
    }
}
