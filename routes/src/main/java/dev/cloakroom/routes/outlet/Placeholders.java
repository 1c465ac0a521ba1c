package dev.cloakroom.routes.outlet;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.routes.policy.Timeouts;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Turn;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;

/**
 * Creates the placeholders that consumers receive.
 *
 * @param node the URL at which consumers reach this node, without a trailing slash
 */
public record Placeholders(URI node, Timeouts timeouts, Clock clock) {
    /** The base path of a placeholder's links. Queued placeholders contain it, so it must never change. */
    public static final String PATH = "/v1/attempts/";

    String json(Attempt attempt) {
        Facts message = attempt.message();
        Turn attemptId = attempt.turn();
        String attemptUrl = node + PATH + attemptId;
        return Json.write(new Placeholder(
                "1.0",
                Placeholder.TYPE,
                "/v1/inboxes/" + message.inbox(),
                Ids.next(),
                clock.instant(),
                message.name(),
                message.contentType(),
                URI.create(attemptUrl + "/payload"),
                message.id(),
                attemptId.deliveryId(),
                attempt.outlet(),
                attemptId.attempt(),
                message.size(),
                message.sha256(),
                message.crc32c(),
                message.sender(),
                URI.create(attemptUrl + "/ack"),
                URI.create(attemptUrl + "/nack"),
                timeouts.ack().toMillis(),
                message.traceparent()));
    }

    /** Returns the time at which a placeholder that is created now expires. */
    Instant deadline() {
        return clock.instant().plus(timeouts.fetch());
    }
}
