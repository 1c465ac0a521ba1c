package dev.cloakroom.routes.jms;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQQueueExistsException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.messaginghub.pooled.jms.JmsPoolSession;

/** Names, creates and inspects Cloakroom's own addresses and queues on the broker. */
public final class QueueAdmin implements AutoCloseable {
    /** The queue on which the consumers of placeholders reply. */
    public static final String REPLIES = "cloakroom.replies";

    /** The queue that keeps invalid messages from the node's other queues. */
    public static final String DEAD_LETTERS = "cloakroom.dead-letters";

    public static final String NOTIFICATIONS_ADDRESS = "cloakroom.notifications";
    static final Topic NOTIFICATIONS = ActiveMQDestination.createTopic(NOTIFICATIONS_ADDRESS);
    public static final String NOTIFIER_QUEUE = "cloakroom.notifier";

    /** The fully qualified name of the notifier's subscription. */
    public static final String NOTIFIER = NOTIFICATIONS_ADDRESS + "::" + NOTIFIER_QUEUE;

    /** A queue that never holds a message. Its filter identifies this broker and its replicas. */
    static final SimpleString IDENTITY_QUEUE = SimpleString.of("cloakroom.broker");

    /** Keeps one connection open, because a new one may first have to wait for a host in the URL that is down. */
    private final JmsPoolConnectionFactory broker = new JmsPoolConnectionFactory();

    private final AddressConfigurer addressConfigurer;
    private volatile String identity = filterOf(UUID.randomUUID());

    /** Configures addresses so that the broker never drops their messages. */
    public interface AddressConfigurer {
        /** Does nothing, for a broker that is already configured. */
        AddressConfigurer NONE = addresses -> {};

        void configure(Collection<String> addresses) throws JMSException;
    }

    /** The factory must be Artemis's own and unpooled, because JMS cannot create a queue or read its depth. */
    public QueueAdmin(ConnectionFactory broker, AddressConfigurer addressConfigurer) {
        this.broker.setConnectionFactory(broker);
        this.addressConfigurer = addressConfigurer;
    }

    /**
     * Returns the broker's identity. A broker without one is given the identity that this node last saw, or a new one.
     */
    public String identity() throws JMSException {
        identity = inSession(session -> {
            create(
                    session,
                    QueueConfiguration.of(IDENTITY_QUEUE)
                            .setRoutingType(RoutingType.ANYCAST)
                            .setFilterString(identity));
            return String.valueOf(session.queueQuery(IDENTITY_QUEUE).getFilterString());
        });
        return identity;
    }

    /** Gives the broker this identity, unless it has one. Returns whether it now has this one. */
    public boolean claim(UUID wanted) throws JMSException {
        identity = filterOf(wanted);
        return identity().equals(filterOf(wanted));
    }

    private static String filterOf(UUID identity) {
        return "broker = '" + identity + "'";
    }

    public static String nameOf(String outlet) {
        return "cloakroom.outlet." + outlet;
    }

    static Queue of(String outlet) {
        return ActiveMQDestination.createQueue(nameOf(outlet));
    }

    /**
     * Creates the missing queues. Call it before publishing, because Artemis drops a message that matches no queue.
     *
     * @param consumerQueues the queues of queue outlets
     */
    public void create(Collection<String> outlets, Collection<String> consumerQueues) throws JMSException {
        List<QueueConfiguration> queues = new ArrayList<>();
        queues.add(QueueConfiguration.of(NOTIFIER_QUEUE)
                .setAddress(NOTIFICATIONS_ADDRESS)
                .setRoutingType(RoutingType.MULTICAST));
        Stream.of(outlets.stream().map(QueueAdmin::nameOf), consumerQueues.stream(), Stream.of(REPLIES, DEAD_LETTERS))
                .flatMap(names -> names)
                .forEach(name -> queues.add(QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST)));
        addressConfigurer.configure(
                queues.stream().map(queue -> queue.getAddress().toString()).toList());
        identity();
        inSession(session -> {
            for (QueueConfiguration queue : queues) {
                create(session, queue);
            }
            return queues;
        });
    }

    /** Returns the number of messages in a queue, including those that are scheduled or being processed. */
    public long depth(String queue) throws JMSException {
        return inSession(session -> session.queueQuery(SimpleString.of(queue)).getMessageCount());
    }

    public boolean exists(String queue) throws JMSException {
        return inSession(session -> session.queueQuery(SimpleString.of(queue)).isExists());
    }

    /** Fails if the broker cannot be reached. */
    public void ping() throws JMSException {
        inSession(session -> session.queueQuery(IDENTITY_QUEUE));
    }

    @Override
    public void close() {
        broker.stop();
    }

    private static void create(ClientSession session, QueueConfiguration queue) throws ActiveMQException {
        if (session.queueQuery(queue.getName()).isExists()) {
            return;
        }
        try {
            session.createAddress(queue.getAddress(), queue.getRoutingType(), false);
            session.createQueue(queue.setDurable(true).setAutoDelete(false).setPurgeOnNoConsumers(false));
        } catch (ActiveMQQueueExistsException e) {
            // Another node has just created it.
        }
    }

    private <T> T inSession(Work<T> work) throws JMSException {
        try (Connection connection = broker.createConnection();
                JmsPoolSession session = (JmsPoolSession) connection.createSession()) {
            return work.in(((ActiveMQSession) session.getInternalSession()).getCoreSession());
        } catch (ActiveMQException e) {
            throw new JMSException(e.getMessage(), null, e);
        }
    }

    private interface Work<T> {
        T in(ClientSession session) throws ActiveMQException;
    }
}
