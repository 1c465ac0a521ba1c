package dev.cloakroom.routes;

import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.Coordinator;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.apache.camel.builder.RouteBuilder;
import org.springframework.jms.core.JmsTemplate;

/** Sends a list of {@link Publication}s in the current transaction, and sets the transaction's id on each message. */
public final class PublishRoute extends RouteBuilder {
    public static final String PUBLISH = "direct:publish";
    static final String ORIGIN = "cloakroomTransaction";

    private final Coordinator coordinator;
    private final JmsTemplate broker;

    public PublishRoute(Coordinator coordinator, BrokerConnections connections) {
        this.coordinator = coordinator;
        this.broker = new JmsTemplate(connections.factory());
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(PUBLISH).routeId("publish").setBody(Camel.steps(Publication.class, this::send));
    }

    /**
     * Uses one JMS producer for all messages. Camel would create one for each message, and query the broker about the
     * address each time.
     */
    private List<Publication> send(List<Publication> messages) {
        if (!messages.isEmpty()) {
            broker.execute((session, producer) -> {
                for (Publication outgoing : messages) {
                    TextMessage message = session.createTextMessage(outgoing.json());
                    for (Map.Entry<String, Object> property :
                            outgoing.properties().entrySet()) {
                        message.setObjectProperty(property.getKey(), property.getValue());
                    }
                    message.setStringProperty(ORIGIN, coordinator.transactionId());
                    Publication.Question replyRequest = outgoing.question();
                    if (replyRequest != null) {
                        message.setJMSReplyTo(ActiveMQDestination.createQueue(Queues.REPLIES));
                        message.setJMSCorrelationID(replyRequest.turn().toString());
                    }
                    producer.send(
                            outgoing.destination(),
                            message,
                            DeliveryMode.PERSISTENT,
                            Message.DEFAULT_PRIORITY,
                            replyRequest == null
                                    ? Message.DEFAULT_TIME_TO_LIVE
                                    : Math.max(
                                            1,
                                            Duration.between(Instant.now(), replyRequest.expiry())
                                                    .toMillis()));
                }
                return messages;
            });
        }
        return messages;
    }
}
