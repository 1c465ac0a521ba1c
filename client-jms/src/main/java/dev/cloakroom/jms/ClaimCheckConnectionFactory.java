package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Cloakroom;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a JMS connection factory, so that large text and bytes messages travel through Cloakroom. The broker carries only
 * a small reference, and the consumer gets the message that was sent. Producers and consumers must both use the wrapper.
 *
 * <pre>{@code
 * ConnectionFactory factory = ClaimCheckConnectionFactory.builder(artemis, cloakroom).inbox("jms").build();
 * }</pre>
 *
 * <p>A method of an optional interface, such as {@link XAConnectionFactory}, fails unless the wrapped factory has it.
 */
public final class ClaimCheckConnectionFactory
        implements QueueConnectionFactory, TopicConnectionFactory, XAConnectionFactory {
    private final Object target;
    private final PayloadService payloads;
    private final Map<String, XaBranch> branches = new ConcurrentHashMap<>();

    private ClaimCheckConnectionFactory(Object target, PayloadService payloads) {
        this.target = target;
        this.payloads = payloads;
    }

    /** Starts to configure a wrapper that stages payloads with the given client. */
    public static Builder builder(ConnectionFactory connectionFactory, Cloakroom cloakroom) {
        return new Builder(connectionFactory, cloakroom);
    }

    /** Starts to configure a wrapper of an XA connection factory. */
    public static Builder builder(XAConnectionFactory connectionFactory, Cloakroom cloakroom) {
        return new Builder(connectionFactory, cloakroom);
    }

    /** Starts to configure a wrapper of a factory that makes both kinds of connection. */
    @SuppressWarnings("ExtendsObject") // The first bound is the erasure, which must differ from the other two methods'.
    public static <T extends Object & ConnectionFactory & XAConnectionFactory> Builder builder(
            T connectionFactory, Cloakroom cloakroom) {
        return new Builder(connectionFactory, cloakroom);
    }

    @Override
    public Connection createConnection() throws JMSException {
        return (Connection) wrap(target(ConnectionFactory.class).createConnection());
    }

    @Override
    public Connection createConnection(String user, String password) throws JMSException {
        return (Connection) wrap(target(ConnectionFactory.class).createConnection(user, password));
    }

    @Override
    public QueueConnection createQueueConnection() throws JMSException {
        return (QueueConnection) wrap(target(QueueConnectionFactory.class).createQueueConnection());
    }

    @Override
    public QueueConnection createQueueConnection(String user, String password) throws JMSException {
        return (QueueConnection) wrap(target(QueueConnectionFactory.class).createQueueConnection(user, password));
    }

    @Override
    public TopicConnection createTopicConnection() throws JMSException {
        return (TopicConnection) wrap(target(TopicConnectionFactory.class).createTopicConnection());
    }

    @Override
    public TopicConnection createTopicConnection(String user, String password) throws JMSException {
        return (TopicConnection) wrap(target(TopicConnectionFactory.class).createTopicConnection(user, password));
    }

    @Override
    public XAConnection createXAConnection() throws JMSException {
        return (XAConnection) wrap(target(XAConnectionFactory.class).createXAConnection());
    }

    @Override
    public XAConnection createXAConnection(String user, String password) throws JMSException {
        return (XAConnection) wrap(target(XAConnectionFactory.class).createXAConnection(user, password));
    }

    @Override
    public JMSContext createContext() {
        return createContext(JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(int sessionMode) {
        return ContextHandler.create(this::createConnection, sessionMode);
    }

    @Override
    public JMSContext createContext(String user, String password) {
        return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
    }

    @Override
    public JMSContext createContext(String user, String password, int sessionMode) {
        return ContextHandler.create(() -> createConnection(user, password), sessionMode);
    }

    @Override
    public XAJMSContext createXAContext() {
        return ContextHandler.createXa(this::createXAConnection);
    }

    @Override
    public XAJMSContext createXAContext(String user, String password) {
        return ContextHandler.createXa(() -> createXAConnection(user, password));
    }

    private Object wrap(Connection connection) throws JMSException {
        return new ConnectionHandler(connection, payloads, branches).newProxy();
    }

    private <T> T target(Class<T> type) throws JMSException {
        if (!type.isInstance(target)) {
            throw new JMSException(
                    "The wrapped " + target.getClass().getName() + " does not implement " + type.getSimpleName() + ".");
        }
        return type.cast(target);
    }

    /** The settings of a wrapper. */
    public static final class Builder {
        private static final long MAX_THRESHOLD = 1 << 30;
        private static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(30);

        private final Object target;
        private final Cloakroom cloakroom;
        private String inbox = "jms";
        private int threshold = 256 * 1024;
        private @Nullable Duration topicRetention;
        private Set<String> copiedQueues = Set.of();
        private boolean keepExpired;
        private Duration expiryMargin = Duration.ofMinutes(5);
        private Duration deleteDelay = Duration.ofSeconds(10);
        private Duration patience;

        private Builder(Object target, Cloakroom cloakroom) {
            this.target = requireNonNull(target, "connectionFactory");
            this.cloakroom = cloakroom;
            this.patience = Collections.min(List.of(cloakroom.patience(), DEFAULT_PATIENCE));
        }

        /** Sets the inbox that stages the payloads. It must have {@code publish: false}. The default is {@code jms}. */
        public Builder inbox(String name) {
            inbox = requireNonNull(name, "name");
            return this;
        }

        /** Sets the largest body, in bytes, that is sent through the broker. The default is 262,144. */
        public Builder threshold(long bytes) {
            if (bytes < 0 || bytes > MAX_THRESHOLD) {
                throw new IllegalArgumentException("The threshold must be from 0 to 1 GiB");
            }
            threshold = (int) bytes;
            return this;
        }

        /** Sets how long the payload of a message to a topic is kept. Without it, a large message to a topic is refused. */
        public Builder topicRetention(Duration time) {
            if (time.toMillis() <= 0) {
                throw new IllegalArgumentException("topicRetention must be longer than zero");
            }
            topicRetention = time;
            return this;
        }

        /** Names the queues whose messages the broker copies, as a non-exclusive divert does. They are treated as topics. */
        public Builder copiedQueues(String... names) {
            copiedQueues = Set.copyOf(List.of(names));
            return this;
        }

        /** Keeps the payloads of expired messages, for a broker that moves those messages to an expiry queue. */
        public Builder keepExpired(boolean keep) {
            keepExpired = keep;
            return this;
        }

        /** Sets how long a payload is kept after its message's time to live. The default is five minutes. */
        public Builder expiryMargin(Duration time) {
            expiryMargin = requireNotNegative(time, "expiryMargin");
            return this;
        }

        /** Sets how long a payload is kept after its message is acknowledged and read. The default is ten seconds. */
        public Builder deleteDelay(Duration time) {
            deleteDelay = requireNotNegative(time, "deleteDelay");
            return this;
        }

        /** Sets how long a call waits for a node that is down. The default is 30 seconds, or the client's patience if that is shorter. */
        public Builder patience(Duration time) {
            patience = requireNotNegative(time, "patience");
            return this;
        }

        /** Creates the wrapper. It does not connect yet. */
        public ClaimCheckConnectionFactory build() {
            return new ClaimCheckConnectionFactory(
                    target,
                    new PayloadService(
                            cloakroom,
                            new WrapperSettings(
                                    inbox,
                                    threshold,
                                    topicRetention,
                                    copiedQueues,
                                    keepExpired,
                                    expiryMargin,
                                    deleteDelay,
                                    patience)));
        }

        private static Duration requireNotNegative(Duration time, String name) {
            if (time.isNegative()) {
                throw new IllegalArgumentException(name + " must not be negative");
            }
            return time;
        }
    }
}
