package dev.cloakroom.notifier.operator;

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
public record CommandScope(
        @Nullable String outlet,
        @Nullable String code,
        @Nullable Instant before,
        boolean dryRun,
        String actor) {
    CommandScope withBefore(Instant time) {
        return new CommandScope(outlet, code, time, dryRun, actor);
    }

    boolean includes(Delivery delivery) {
        return (outlet == null || outlet.equals(delivery.outlet())) && includes(delivery.error());
    }

    /** Returns whether the scope includes a message that has no delivery, and so belongs to no outlet. */
    boolean includesUnrouted(Message message) {
        return outlet == null && includes(message.error());
    }

    boolean isUnrestricted() {
        return outlet == null && code == null;
    }

    private boolean includes(@Nullable DeliveryError error) {
        return code == null || (error != null && code.equals(error.code()));
    }
}
