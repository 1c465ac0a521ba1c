package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One message owed to one outlet.
 *
 * @param id the same for every attempt, so that a receiver can drop a repeat
 * @param attempts every try that has ended
 * @param retries how often a rule has retried it since an operator last acted
 * @param error why the latest attempt failed; null once it is delivered
 */
public record Delivery(
        UUID id,
        String outlet,
        State state,
        int attempts,
        int retries,
        @Nullable Instant nextAttemptAt,
        @Nullable DeliveryError error) {}
