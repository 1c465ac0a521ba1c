package dev.cloakroom.routes;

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

/** Cloakroom's own addresses and queues on the broker. */
public final class Queues implements AutoCloseable {
    /** Where consumers of placeholders answer. */
    public static final String REPLIES = "cloakroom.replies";

    /** Where invalid messages from the node's other queues are kept. */
    public static final String DEAD_LETTERS = "cloakroom.dead-letters";

    public static final String NOTIFICATIONS_ADDRESS = "cloakroom.notifications";
    static final Topic NOTIFICATIONS = ActiveMQDestination.createTopic(NOTIFICATIONS_ADDRESS);
    public static final String NOTIFIER_QUEUE = "cloakroom.notifier";

    /** The notifier's subscription, by its fully qualified name. */
    public static final String NOTIFIER = NOTIFICATIONS_ADDRESS + "::" + NOTIFIER_QUEUE;

    /** It holds no message. Its filter tells this broker, and its replicas, from any other. */
    static final SimpleString MARK = SimpleString.of("cloakroom.broker");

    /** One connection, which is kept: a new one may first have to wait for a host of the URL that is down. */
    private final JmsPoolConnectionFactory broker = new JmsPoolConnectionFactory();

    private final Keeper keeper;
    private volatile String identity = "broker = '" + UUID.randomUUID() + "'";

    /** Sees to it that the broker drops no message on some addresses. */
    public interface Keeper {
        /** For a broker that has been set up so. */
        Keeper NONE = addresses -> {};

        void keep(Collection<String> addresses) throws JMSException;
    }

    /** The connections must be Artemis's own, unpooled: JMS cannot create or measure a queue. */
    public Queues(ConnectionFactory broker, Keeper keeper) {
        this.broker.setConnectionFactory(broker);
        this.keeper = keeper;
    }

    /** A broker that has none is given the one that this node last saw, or a new one. */
    public String identity() throws JMSException {
        identity = inSession(session -> {
            create(
                    session,
                    QueueConfiguration.of(MARK)
                            .setRoutingType(RoutingType.ANYCAST)
                            .setFilterString(identity));
            return String.valueOf(session.queueQuery(MARK).getFilterString());
        });
        return identity;
    }

    public static String nameOf(String outlet) {
        return "cloakroom.outlet." + outlet;
    }

    static Queue of(String outlet) {
        return ActiveMQDestination.createQueue(nameOf(outlet));
    }

    /** Creates those that are missing. They come first, because Artemis drops a message that matches no queue.
     *
     * @param forConsumers the queues of queue outlets
     */
    public void create(Collection<String> outlets, Collection<String> forConsumers) throws JMSException {
        List<QueueConfiguration> queues = new ArrayList<>();
        queues.add(QueueConfiguration.of(NOTIFIER_QUEUE)
                .setAddress(NOTIFICATIONS_ADDRESS)
                .setRoutingType(RoutingType.MULTICAST));
        Stream.of(outlets.stream().map(Queues::nameOf), forConsumers.stream(), Stream.of(REPLIES, DEAD_LETTERS))
                .flatMap(names -> names)
                .forEach(name -> queues.add(QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST)));
        keeper.keep(queues.stream().map(queue -> queue.getAddress().toString()).toList());
        identity();
        inSession(session -> {
            for (QueueConfiguration queue : queues) {
                create(session, queue);
            }
            return queues;
        });
    }

    /** How many messages a queue holds, those that are scheduled or being worked on included. */
    public long depth(String queue) throws JMSException {
        return inSession(session -> session.queueQuery(SimpleString.of(queue)).getMessageCount());
    }

    public boolean exists(String queue) throws JMSException {
        return inSession(session -> session.queueQuery(SimpleString.of(queue)).isExists());
    }

    /** Fails if the broker cannot be reached. */
    public void ping() throws JMSException {
        inSession(session -> session.queueQuery(MARK));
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
