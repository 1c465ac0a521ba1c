package dev.cloakroom.routes.policy;

import java.time.Duration;

/**
 * How long an attempt waits for the consumer of its placeholder.
 *
 * @param fetch until the first request for the payload
 * @param ack from the end of the latest such request until the answer
 */
public record Timeouts(Duration fetch, Duration ack) {
    public static final Timeouts DEFAULT = new Timeouts(Duration.ofDays(7), Duration.ofHours(6));
}
