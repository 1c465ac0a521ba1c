package dev.cloakroom.sql;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A turn, with what it takes to send and to judge a failure.
 *
 * @param retries by rules, since an operator last acted
 * @param failures earlier attempts of this run
 * @param failingSince when the first of those failed
 * @param begunAt when its placeholder was taken, or went to a consumer
 * @param store null unless the payload is staged
 * @param isLastClaim whether nothing else claimed the payload then
 */
public record Attempt(
        Turn turn,
        String outlet,
        Facts message,
        int retries,
        int failures,
        @Nullable Instant failingSince,
        Instant begunAt,
        @Nullable String store,
        boolean isLastClaim) {}
