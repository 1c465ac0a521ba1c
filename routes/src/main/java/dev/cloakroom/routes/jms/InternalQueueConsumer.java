package dev.cloakroom.routes.jms;

import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import java.time.Duration;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.JMSExceptionHelper;
import org.jspecify.annotations.Nullable;

/**
 * Polls an {@link InternalQueue} through Artemis's core API. Artemis's JMS consumer decodes each body before it
 * returns, so a large message would exhaust the heap and a damaged one could never be acknowledged.
 */
final class InternalQueueConsumer implements MessageConsumer {
    /** A poll that takes longer than this has found the queue empty, and has waited. */
    private static final Duration IMMEDIATE = Duration.ofMillis(10);

    private final InternalQueue queue;
    private final ClientSession session;
    private final ClientConsumer consumer;

    InternalQueueConsumer(InternalQueue queue, ClientSession session) throws JMSException {
        this.queue = queue;
        this.session = session;
        try {
            this.consumer = session.createConsumer(queue.name());
        } catch (ActiveMQException e) {
            throw JMSExceptionHelper.convertFromActiveMQException(e);
        }
    }

    @Override
    public @Nullable Message receive() throws JMSException {
        return receive(0);
    }

    @Override
    public @Nullable Message receive(long timeout) throws JMSException {
        return next(() -> consumer.receive(timeout));
    }

    @Override
    public @Nullable Message receiveNoWait() throws JMSException {
        return next(consumer::receiveImmediate);
    }

    @Override
    public @Nullable String getMessageSelector() {
        return null;
    }

    @Override
    public @Nullable MessageListener getMessageListener() {
        return null;
    }

    @Override
    public void setMessageListener(MessageListener listener) throws JMSException {
        throw new IllegalStateException("A listener would run outside the transaction");
    }

    @Override
    public void close() throws JMSException {
        try {
            consumer.close();
        } catch (ActiveMQException e) {
            throw JMSExceptionHelper.convertFromActiveMQException(e);
        }
    }

    /**
     * Also returns null after an invalid message. The caller then commits, which completes the move to the dead-letter
     * queue.
     */
    private @Nullable Message next(Poll poll) throws JMSException {
        try {
            long start = System.nanoTime();
            ClientMessage message = poll.get();
            boolean hasWaited = System.nanoTime() - start > IMMEDIATE.toNanos();
            return message == null
                    ? null
                    : queue.accept(session, message, hasWaited).orElse(null);
        } catch (ActiveMQException e) {
            throw JMSExceptionHelper.convertFromActiveMQException(e);
        }
    }

    private interface Poll {
        @Nullable
        ClientMessage get() throws ActiveMQException;
    }
}
