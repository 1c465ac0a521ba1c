package dev.cloakroom.client;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.DeliveryError.Category;

/**
 * Throw this from a {@link PlaceholderConsumer.Handler} to fail the delivery attempt. The node's rules can match on its
 * error code.
 */
public final class Nack extends Exception {
    private static final long serialVersionUID = 1;

    private final String code;
    private final Category category;

    /**
     * Creates a negative acknowledgement.
     *
     * @param code the error code: up to 64 letters, digits, dots, {@code -} and {@code _}, starting with a letter or
     *     digit
     * @param category {@code TRANSIENT} to let the outlet retry, or {@code PERMANENT} to suspend the delivery at once
     * @param description tells an operator what to fix. Only the first 4,000 characters are sent
     */
    public Nack(String code, Category category, String description) {
        super(description);
        if (!code.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new IllegalArgumentException("A code must consist of up to 64 letters, digits, dots, - and _");
        }
        this.code = code;
        this.category = category;
    }

    DeliveryError error() {
        String description = String.valueOf(getMessage());
        return new DeliveryError(code, category, description.substring(0, Math.min(description.length(), 4_000)));
    }
}
