package dev.cloakroom.routes.send;

import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;

/** Creates the placeholders that consumers receive. */
public final class PlaceholderFactory {
    /** The base path of a placeholder's links. Queued placeholders contain it, so it must never change. */
    public static final String PATH = "/v1/attempts/";

    private static final String CONTENT_TYPE = "application/cloudevents+json;charset=utf-8";

    private final URI nodeUrl;
    private final Clock clock;

    /** Consumers reach this node at {@code nodeUrl}, which has no trailing slash. */
    public PlaceholderFactory(URI nodeUrl, Clock clock) {
        this.nodeUrl = nodeUrl;
        this.clock = clock;
    }

    String json(Attempt attempt, ConsumerTimeouts timeouts) {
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
                message.traceparent(),
                message.tracestate()));
    }

    /** Returns the placeholder as a message for a consumer queue. It expires at the deadline. */
    BrokerMessage message(Attempt attempt, ConsumerTimeouts timeouts, String queue, Instant deadline) {
        Map<String, Object> properties = SelectorFields.of(attempt.message());
        Optional.ofNullable(attempt.message().traceparent())
                .ifPresent(parent -> properties.put(Headers.TRACEPARENT, parent));
        Optional.ofNullable(attempt.message().tracestate())
                .ifPresent(state -> properties.put(Headers.TRACESTATE, state));
        // The broker maps these to the content type in AMQP and STOMP. A consumer recognises a CloudEvent by that type.
        properties.put("JMS_AMQP_ContentType", CONTENT_TYPE);
        properties.put(Message.HDR_CONTENT_TYPE.toString(), CONTENT_TYPE);
        return new BrokerMessage(
                ActiveMQDestination.createQueue(queue),
                json(attempt, timeouts),
                properties,
                new BrokerMessage.ReplyRequest(attempt.id(), deadline));
    }
}
