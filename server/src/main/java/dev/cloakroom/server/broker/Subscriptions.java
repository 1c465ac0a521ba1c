package dev.cloakroom.server.broker;

import dev.cloakroom.routes.Queues;
import java.util.List;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerQueuePlugin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Limits the number and the backlog of external subscriptions to notifications, so they cannot fill memory or disk. */
final class Subscriptions implements ActiveMQServerQueuePlugin {
    static final int MOST = 64;
    static final int LONGEST_BACKLOG = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);
    private static final SimpleString ADDRESS = SimpleString.of(Queues.NOTIFICATIONS_ADDRESS);

    private final ActiveMQServer server;

    Subscriptions(ActiveMQServer server) {
        this.server = server;
    }

    @Override
    public void beforeCreateQueue(QueueConfiguration queue) throws ActiveMQException {
        String name = queue.getName().toString();
        if (!server.isActive() || !ADDRESS.equals(queue.getAddress()) || name.equals(Queues.NOTIFIER_QUEUE)) {
            return;
        }
        if (name.startsWith("cloakroom.")) {
            throw new ActiveMQSecurityException("Names that start with cloakroom. are reserved for the node");
        }
        if (externalSubscriptions().size() >= MOST) {
            throw new ActiveMQSecurityException("Notifications have " + MOST + " subscriptions, and take no more");
        }
    }

    /** Deletes subscriptions that are too far behind. Their connections are failed, so that clients notice the gap. */
    void dropSlow() throws Exception {
        for (Queue queue : externalSubscriptions()) {
            if (queue.getMessageCount() > LONGEST_BACKLOG) {
                LOG.warn(
                        "The subscription {} was deleted, because it is more than {} notifications behind",
                        queue.getName(),
                        LONGEST_BACKLOG);
                List<String> connections = queue.getConsumers().stream()
                        .map(consumer ->
                                ((ServerConsumer) consumer).getConnectionID().toString())
                        .toList();
                server.destroyQueue(queue.getName(), null, false, true);
                server.getRemotingService().getConnections().stream()
                        .filter(connection ->
                                connections.contains(connection.getID().toString()))
                        .forEach(connection -> connection.fail(new ActiveMQException("The subscriber is too slow")));
            }
        }
    }

    private List<Queue> externalSubscriptions() throws ActiveMQException {
        try {
            return server.getPostOffice().listQueuesForAddress(ADDRESS).stream()
                    .filter(queue -> !queue.getName().toString().equals(Queues.NOTIFIER_QUEUE))
                    .toList();
        } catch (Exception e) {
            throw new ActiveMQException(e.getMessage());
        }
    }
}
