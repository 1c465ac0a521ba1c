package dev.cloakroom.routes.jms;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.Optional;
import java.util.function.Function;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.component.jms.ConsumerType;
import org.apache.camel.component.jms.DefaultJmsMessageListenerContainer;
import org.apache.camel.component.jms.JmsEndpoint;
import org.messaginghub.pooled.jms.JmsPoolSession;

/**
 * A queue that one of the node's routes consumes. The route gets each valid message as a {@link ReceivedMessage}. Any
 * other message moves to the {@link DeadLetterQueue} in the same transaction, so it causes no rollback.
 */
public final class InternalQueue {
    private final String name;
    private final Function<ClientMessage, Object> parser;
    private final DeadLetterQueue deadLetters;

    InternalQueue(String name, Function<ClientMessage, Object> parser, DeadLetterQueue deadLetters) {
        this.name = name;
        this.parser = parser;
        this.deadLetters = deadLetters;
    }

    /** Returns the endpoint that the route consumes from. */
    public Endpoint endpoint(CamelContext camel, int consumers) {
        JmsEndpoint endpoint =
                camel.getEndpoint("jms:queue:" + name + "?concurrentConsumers=" + consumers, JmsEndpoint.class);
        endpoint.getConfiguration().setConsumerType(ConsumerType.Custom);
        endpoint.getConfiguration()
                .setMessageListenerContainerFactory(owner -> new DefaultJmsMessageListenerContainer(owner) {
                    @Override
                    protected MessageConsumer createConsumer(Session session, Destination destination)
                            throws JMSException {
                        return new InternalQueueConsumer(InternalQueue.this, coreSession(session));
                    }
                });
        return endpoint;
    }

    String name() {
        return name;
    }

    /** Acknowledges a message in the session's transaction, and returns it parsed. Returns empty if it was invalid.
     *
     * @param wasAwaited whether the queue was empty before it
     */
    Optional<ReceivedMessage> accept(ClientSession session, ClientMessage message, boolean wasAwaited)
            throws ActiveMQException {
        Optional<ReceivedMessage> valid = Optional.empty();
        try {
            valid = Optional.of(new ReceivedMessage(session, message, parse(message), wasAwaited));
        } catch (InvalidMessageException e) {
            deadLetters.add(session, message, name, String.valueOf(e.getMessage()));
        }
        message.acknowledge();
        return valid;
    }

    static ClientSession coreSession(Session pooled) throws JMSException {
        return ((ActiveMQSession) ((JmsPoolSession) pooled).getInternalSession()).getCoreSession();
    }

    private Object parse(ClientMessage message) {
        if (message.isLargeMessage()) {
            throw new InvalidMessageException("It is too large");
        }
        try {
            return parser.apply(message);
        } catch (InvalidMessageException e) {
            throw e;
        } catch (RuntimeException e) {
            // The exception's own text can quote the message.
            throw new InvalidMessageException("It cannot be parsed");
        }
    }
}
