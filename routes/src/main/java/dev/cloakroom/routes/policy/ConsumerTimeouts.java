package dev.cloakroom.routes.policy;

import java.time.Duration;

/**
 * How long an attempt waits for the consumer of its placeholder.
 *
 * @param fetch the timeout for the consumer's first request for the payload
 * @param ack the timeout for the ACK or NACK, counted from the end of the latest request for the payload
 */
public record ConsumerTimeouts(Duration fetch, Duration ack) {
    public static final ConsumerTimeouts DEFAULT = new ConsumerTimeouts(Duration.ofDays(7), Duration.ofHours(6));
}
