package dev.cloakroom.protocol;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Describes a message that is about to be sent with a {@link Reference}.
 *
 * @param destination the name of the queue or topic, for operators
 * @param lifetimeMillis how long after the send the reference expires, or null for never
 * @param shared whether the message has an unknown number of receivers. This requires a lifetime
 * @param mayBeDropped whether the broker may drop the message. Without a lifetime, the reference then stays unfinished
 *     until it is released
 * @param transaction an open client transaction, whose commit confirms the reference and whose rollback cancels it
 */
public record NewReference(
        String destination,
        @Nullable Long lifetimeMillis,
        boolean shared,
        boolean mayBeDropped,
        @Nullable UUID transaction) {}
