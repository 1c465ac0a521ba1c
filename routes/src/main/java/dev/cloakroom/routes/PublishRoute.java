package dev.cloakroom.routes;

import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.XaCoordinator;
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

/** Sends a list of {@link BrokerMessage}s in the current transaction, and sets the transaction's id on each message. */
public final class PublishRoute extends RouteBuilder {
    public static final String PUBLISH = "direct:publish";
    static final String TRANSACTION_PROPERTY = "cloakroomTransaction";

    private final XaCoordinator coordinator;
    private final JmsTemplate broker;

    public PublishRoute(XaCoordinator coordinator, BrokerConnections connections) {
        this.coordinator = coordinator;
        this.broker = new JmsTemplate(connections.factory());
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(PUBLISH).routeId("publish").setBody(CamelSetup.batchStep(BrokerMessage.class, this::send));
    }

    /**
     * Uses one JMS producer for all messages. Camel would create one for each message, and query the broker about the
     * address each time.
     */
    private List<BrokerMessage> send(List<BrokerMessage> messages) {
        if (!messages.isEmpty()) {
            broker.execute((session, producer) -> {
                for (BrokerMessage outgoing : messages) {
                    TextMessage message = session.createTextMessage(outgoing.json());
                    for (Map.Entry<String, Object> property :
                            outgoing.properties().entrySet()) {
                        message.setObjectProperty(property.getKey(), property.getValue());
                    }
                    message.setStringProperty(TRANSACTION_PROPERTY, coordinator.transactionId());
                    BrokerMessage.ReplyRequest replyRequest = outgoing.replyRequest();
                    if (replyRequest != null) {
                        message.setJMSReplyTo(ActiveMQDestination.createQueue(QueueAdmin.REPLIES));
                        message.setJMSCorrelationID(replyRequest.attemptId().toString());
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
