package dev.cloakroom.engine;

import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.xa.NodeInstanceId;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;

/** How an engine reaches its Artemis broker. The engine closes it after its last connection. */
@FunctionalInterface
public interface Broker extends AutoCloseable {
    /** Starts the broker if it is embedded, and returns a new connection factory, which the engine configures and closes. */
    ActiveMQConnectionFactory connect(NodeInstanceId instanceId) throws Exception;

    /** Returns the object that checks and sets the broker's address settings when the engine creates queues. */
    default QueueAdmin.AddressConfigurer addressConfigurer(ActiveMQConnectionFactory factory) {
        return QueueAdmin.AddressConfigurer.NONE;
    }

    /** Whether the user who sent a reply may acknowledge this outlet's deliveries. By default the broker decides. */
    default boolean mayAcknowledge(@Nullable String user, String outlet) {
        return true;
    }

    @Override
    default void close() {}
}
