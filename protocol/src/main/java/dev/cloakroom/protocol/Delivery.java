package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The delivery of one message to one outlet.
 *
 * @param id the same for every attempt, so that a receiver can drop duplicates
 * @param attempts the number of attempts that have ended
 * @param retries how often rules have retried the delivery since an operator last acted on it
 * @param error why the latest attempt failed, or null once the message is delivered
 */
public record Delivery(
        UUID id,
        String outlet,
        State state,
        int attempts,
        int retries,
        @Nullable Instant nextAttemptAt,
        @Nullable DeliveryError error) {}
