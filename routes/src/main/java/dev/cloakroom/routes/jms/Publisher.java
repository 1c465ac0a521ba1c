package dev.cloakroom.routes.jms;

import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.XaCoordinator;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.springframework.jms.core.JmsTemplate;

/** Sends {@link BrokerMessage}s in the current transaction, and sets the transaction's id on each message. */
public final class Publisher {

    static final String TRANSACTION_PROPERTY = "cloakroomTransaction";

    /** Marks a batchable message that is published without others. Its consumer need not look for a batch. */
    static final String ONLY_MESSAGE_PROPERTY = "cloakroomOnlyMessage";

    private final XaCoordinator coordinator;
    private final Clock clock;
    private final JmsTemplate broker;

    public Publisher(XaCoordinator coordinator, BrokerConnections connections, Clock clock) {
        this.coordinator = coordinator;
        this.clock = clock;
        this.broker = new JmsTemplate(connections.factory());
    }

    /**
     * Uses one JMS producer for all messages. Camel would create one for each message, and query the broker about the
     * address each time.
     */
    public void publish(List<BrokerMessage> messages) {
        if (!messages.isEmpty()) {
            broker.execute((session, producer) -> {
                for (BrokerMessage outgoing : messages) {
                    TextMessage message = session.createTextMessage(outgoing.json());
                    for (Map.Entry<String, Object> property :
                            outgoing.properties().entrySet()) {
                        message.setObjectProperty(property.getKey(), property.getValue());
                    }
                    message.setStringProperty(TRANSACTION_PROPERTY, coordinator.transactionId());
                    if (messages.size() == 1 && outgoing.properties().containsKey(JmsBatcher.BATCHABLE_PROPERTY)) {
                        message.setBooleanProperty(ONLY_MESSAGE_PROPERTY, true);
                    }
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
                                            Duration.between(clock.instant(), replyRequest.expiry())
                                                    .toMillis()));
                }
                return messages;
            });
        }
    }
}
