package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Narrows what an operator's command applies to.
 *
 * @param outlet the outlet, or null for any
 * @param code the code of the latest error, or null for any
 * @param before if not null, a bulk command skips what was suspended after this time
 * @param dryRun whether only to report what would be done
 * @param actor who gave the command
 */
public record Scope(
        @Nullable String outlet,
        @Nullable String code,
        @Nullable Instant before,
        boolean dryRun,
        String actor) {
    Scope withBefore(Instant time) {
        return new Scope(outlet, code, time, dryRun, actor);
    }

    boolean takes(Delivery delivery) {
        return (outlet == null || outlet.equals(delivery.outlet())) && takes(delivery.error());
    }

    /** Returns whether the scope includes a message that has no delivery, and so belongs to no outlet. */
    boolean takesUnowed(Message message) {
        return outlet == null && takes(message.error());
    }

    boolean isWhole() {
        return outlet == null && code == null;
    }

    private boolean takes(@Nullable DeliveryError error) {
        return code == null || (error != null && code.equals(error.code()));
    }
}
