package dev.cloakroom.client;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.DeliveryError.Category;

/** Thrown by a {@link PlaceholderConsumer.Handler} to refuse a payload, with a code that rules can ask for. */
public final class Nack extends Exception {
    private static final long serialVersionUID = 1;

    private final String code;
    private final Category category;

    /**
     * A refusal.
     *
     * @param code up to 64 letters, digits, dots, {@code -} and {@code _}
     * @param category whether to try again, or to suspend the delivery at once
     * @param description for an operator: what to fix
     */
    public Nack(String code, Category category, String description) {
        super(description);
        if (!code.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new IllegalArgumentException("A code is up to 64 letters, digits, dots, - and _");
        }
        this.code = code;
        this.category = category;
    }

    DeliveryError error() {
        String description = String.valueOf(getMessage());
        return new DeliveryError(code, category, description.substring(0, Math.min(description.length(), 4_000)));
    }
}
