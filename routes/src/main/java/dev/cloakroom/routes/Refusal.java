package dev.cloakroom.routes;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.DeliveryError.Category;

/** An attempt has failed, for a reason that is recorded on its delivery. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    private final transient DeliveryError error;

    private Refusal(DeliveryError error) {
        super(error.description());
        this.error = error;
    }

    /** One that another attempt may not meet. The description tells an operator what to fix. */
    public static Refusal forNow(String code, String description) {
        return new Refusal(new DeliveryError(code, Category.TRANSIENT, description));
    }

    /** One that every attempt will meet until somebody acts. */
    public static Refusal forGood(String code, String description) {
        return new Refusal(new DeliveryError(code, Category.PERMANENT, description));
    }

    public DeliveryError error() {
        return error;
    }
}
