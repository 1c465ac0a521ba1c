package dev.cloakroom.spi.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One delivery attempt, with the data needed to send the payload and to decide what follows a failure.
 *
 * @param retries how often rules have retried the delivery since an operator last acted on it
 * @param failures the number of failed attempts in the current run of attempts
 * @param failingSince when the first of those attempts failed
 * @param startedAt when the placeholder was taken from its queue, or was forwarded to a consumer
 * @param store the payload's store, or null if the payload is not staged
 * @param isLastClaim whether this delivery was the only claim on the payload when the attempt was read
 */
public record Attempt(
        AttemptId id,
        String outlet,
        MessageMetadata message,
        int retries,
        int failures,
        @Nullable Instant failingSince,
        Instant startedAt,
        @Nullable String store,
        boolean isLastClaim) {

    public Attempt withMessage(MessageMetadata other) {
        return new Attempt(id, outlet, other, retries, failures, failingSince, startedAt, store, isLastClaim);
    }
}
