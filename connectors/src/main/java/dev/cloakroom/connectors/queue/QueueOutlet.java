package dev.cloakroom.connectors.queue;

import dev.cloakroom.routes.send.PlaceholderFactory;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.routes.BrokerMessage;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.spi.model.Attempt;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;

/**
 * Publishes a placeholder to a queue, in the commit that starts its timeout. The consumer fetches the payload, and
 * sends an ACK or a NACK.
 */
public final class QueueOutlet implements Outlet {
    private static final String CONTENT_TYPE = "application/cloudevents+json;charset=utf-8";

    private final String queue;
    private final PlaceholderFactory placeholders;

    public QueueOutlet(String queue, PlaceholderFactory placeholders) {
        this.queue = queue;
        this.placeholders = placeholders;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        // Fails if the payload is known to be missing, so that no consumer tries to fetch it.
        payload.open();
        Instant deadline = placeholders.deadline();
        Map<String, Object> properties = SelectorFields.of(attempt.message());
        Optional.ofNullable(attempt.message().traceparent())
                .ifPresent(parent -> properties.put(Headers.TRACEPARENT, parent));
        // The broker maps these to the content type in AMQP and STOMP. A consumer recognises a CloudEvent by that type.
        properties.put("JMS_AMQP_ContentType", CONTENT_TYPE);
        properties.put(Message.HDR_CONTENT_TYPE.toString(), CONTENT_TYPE);
        return new Forwarded(
                deadline,
                List.of(new BrokerMessage(
                        ActiveMQDestination.createQueue(queue),
                        placeholders.json(attempt),
                        properties,
                        new BrokerMessage.ReplyRequest(attempt.id(), deadline))));
    }

    @Override
    public boolean canShareTransaction() {
        return true;
    }
}
