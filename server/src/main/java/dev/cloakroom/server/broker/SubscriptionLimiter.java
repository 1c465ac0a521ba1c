package dev.cloakroom.server.broker;

import dev.cloakroom.routes.jms.QueueAdmin;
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
final class SubscriptionLimiter implements ActiveMQServerQueuePlugin {
    static final int MAX_SUBSCRIPTIONS = 64;
    static final int MAX_BACKLOG = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionLimiter.class);
    private static final SimpleString ADDRESS = SimpleString.of(QueueAdmin.NOTIFICATIONS_ADDRESS);

    private final ActiveMQServer server;

    SubscriptionLimiter(ActiveMQServer server) {
        this.server = server;
    }

    @Override
    public void beforeCreateQueue(QueueConfiguration queue) throws ActiveMQException {
        String name = queue.getName().toString();
        if (!server.isActive() || !ADDRESS.equals(queue.getAddress()) || name.equals(QueueAdmin.NOTIFIER_QUEUE)) {
            return;
        }
        if (name.startsWith("cloakroom.")) {
            throw new ActiveMQSecurityException("Names that start with cloakroom. are reserved for the node");
        }
        if (externalSubscriptions().size() >= MAX_SUBSCRIPTIONS) {
            throw new ActiveMQSecurityException(
                    "Notifications have " + MAX_SUBSCRIPTIONS + " subscriptions, and take no more");
        }
    }

    /** Deletes subscriptions that are too far behind. Their connections are failed, so that clients notice the gap. */
    void dropSlow() throws Exception {
        for (Queue queue : externalSubscriptions()) {
            if (queue.getMessageCount() > MAX_BACKLOG) {
                LOG.warn(
                        "The subscription {} was deleted, because it is more than {} notifications behind",
                        queue.getName(),
                        MAX_BACKLOG);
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
                    .filter(queue -> !queue.getName().toString().equals(QueueAdmin.NOTIFIER_QUEUE))
                    .toList();
        } catch (Exception e) {
            throw new ActiveMQException(e.getMessage());
        }
    }
}
