package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Narrows what an operator acts on.
 *
 * @param outlet null for any
 * @param code of the latest error, or null for any
 * @param before null, or the time after which suspensions are left out of an operation on all
 * @param dryRun whether only to find out what would be done
 * @param actor who asks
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

    /** Whether it takes a message that has no delivery, and so belongs to no outlet. */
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
