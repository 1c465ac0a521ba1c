package dev.cloakroom.routes.send;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;

/**
 * Creates the placeholders that consumers receive.
 *
 * @param nodeUrl the URL at which consumers reach this node, without a trailing slash
 */
public record PlaceholderFactory(URI nodeUrl, ConsumerTimeouts timeouts, Clock clock) {
    /** The base path of a placeholder's links. Queued placeholders contain it, so it must never change. */
    public static final String PATH = "/v1/attempts/";

    String json(Attempt attempt) {
        MessageMetadata message = attempt.message();
        AttemptId attemptId = attempt.id();
        String attemptUrl = nodeUrl + PATH + attemptId;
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
