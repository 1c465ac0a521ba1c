package dev.cloakroom.routes.jms;

import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.ActiveMQMessage;
import org.apache.camel.Exchange;
import org.apache.camel.component.jms.JmsMessage;

/**
 * The parsed content of a message from an {@link InternalQueue}. Camel gets this in place of the original, so that it
 * never reads a header or a body that another program wrote.
 */
public final class ReceivedMessage extends ActiveMQMessage {
    private final Object content;
    private final String transactionId;
    private final boolean isRedelivered;
    private final long sentAtMillis;
    private final boolean isAlone;

    ReceivedMessage(ClientSession session, ClientMessage original, Object content, boolean wasAwaited) {
        super(session);
        this.content = content;
        this.transactionId = String.valueOf(original.getObjectProperty(Publisher.TRANSACTION_PROPERTY));
        this.isRedelivered = original.getDeliveryCount() > 1;
        this.sentAtMillis = original.getTimestamp();
        this.isAlone = wasAwaited && original.containsProperty(Publisher.ONLY_MESSAGE_PROPERTY);
        if (original.containsProperty(JmsBatcher.BATCHABLE_PROPERTY)) {
            message.putBooleanProperty(JmsBatcher.BATCHABLE_PROPERTY, true);
        }
    }

    /** Returns the message that started the exchange. */
    public static ReceivedMessage of(Exchange exchange) {
        return (ReceivedMessage) ((JmsMessage) exchange.getMessage()).getJmsMessage();
    }

    /** Returns the result of the queue's parser. */
    public <T> T content(Class<T> type) {
        return type.cast(content);
    }

    /** Returns the id of the transaction that published the message. */
    String transactionId() {
        return transactionId;
    }

    public boolean isRedelivered() {
        return isRedelivered;
    }

    public long sentAtMillis() {
        return sentAtMillis;
    }

    /** Whether the queue is probably empty now: it was empty before this message, which was published on its own. */
    boolean isAlone() {
        return isAlone;
    }

    boolean hasFlag(String name) {
        return message.containsProperty(name);
    }
}
