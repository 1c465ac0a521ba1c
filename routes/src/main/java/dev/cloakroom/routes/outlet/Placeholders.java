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
 * Makes the placeholders that consumers get.
 *
 * @param node the URL under which they reach this node, without a slash at its end
 */
public record Placeholders(URI node, Timeouts timeouts, Clock clock) {
    /** Where the node serves what a placeholder links to. Queued placeholders hold it, so it is fixed. */
    public static final String PATH = "/v1/attempts/";

    String json(Attempt attempt) {
        Facts message = attempt.message();
        Turn turn = attempt.turn();
        String links = node + PATH + turn;
        return Json.write(new Placeholder(
                "1.0",
                Placeholder.TYPE,
                "/v1/inboxes/" + message.inbox(),
                Ids.next(),
                clock.instant(),
                message.name(),
                message.contentType(),
                URI.create(links + "/payload"),
                message.id(),
                turn.deliveryId(),
                attempt.outlet(),
                turn.attempt(),
                message.size(),
                message.sha256(),
                message.crc32c(),
                message.sender(),
                URI.create(links + "/ack"),
                URI.create(links + "/nack"),
                timeouts.ack().toMillis(),
                message.traceparent()));
    }

    /** When one that is made now expires. */
    Instant deadline() {
        return clock.instant().plus(timeouts.fetch());
    }
}
