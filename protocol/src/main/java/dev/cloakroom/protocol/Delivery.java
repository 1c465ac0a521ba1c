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
 * @param waitingFor why a pending delivery starts no attempt, or null if nothing prevents one
 * @param waitingUntil the earliest end of that wait, if it is known
 * @param blockedBy the message that must be settled first, while the delivery waits for its order
 * @param redirectedTo the outlet that has replaced this one, if the delivery was terminated by a redirect
 * @param answer the start of the destination's reply to the latest attempt
 */
public record Delivery(
        UUID id,
        String outlet,
        State state,
        int attempts,
        int retries,
        @Nullable Instant nextAttemptAt,
        @Nullable DeliveryError error,
        @Nullable WaitReason waitingFor,
        @Nullable Instant waitingUntil,
        @Nullable UUID blockedBy,
        @Nullable String redirectedTo,
        @Nullable String answer) {

    /** A delivery that does not wait, and has no answer. */
    public Delivery(
            UUID id,
            String outlet,
            State state,
            int attempts,
            int retries,
            @Nullable Instant nextAttemptAt,
            @Nullable DeliveryError error) {
        this(id, outlet, state, attempts, retries, nextAttemptAt, error, null, null, null, null, null);
    }
}
