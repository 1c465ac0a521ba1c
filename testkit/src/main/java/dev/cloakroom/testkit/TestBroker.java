package dev.cloakroom.testkit;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;

/**
 * An Artemis broker that only this JVM can reach, and that needs no login. Like a node's own broker, it redelivers
 * without limit, prefetches nothing, and neither creates nor deletes queues by itself. Several can run at once.
 */
public final class TestBroker implements AutoCloseable {
    /** A node's broker waits one second, which would only slow tests down. */
    private static final long REDELIVERY_DELAY_MILLIS = 50;

    /** The ids start at 1, because a node's own broker has 0. */
    private static final AtomicInteger LAST_ID = new AtomicInteger();

    private final String url = "vm://" + LAST_ID.incrementAndGet();
    private final ActiveMQServer server;

    private TestBroker(@Nullable Path folder) throws Exception {
        Configuration settings = new ConfigurationImpl()
                .addAcceptorConfiguration("test", url)
                .setJMXManagementEnabled(false)
                .setSecurityEnabled(false)
                .setPersistenceEnabled(folder != null)
                .setJournalType(JournalType.NIO)
                .setJournalFileSize(1 << 20)
                .setJournalBufferTimeout_NIO(50_000)
                .setMaxDiskUsage(-1)
                .addAddressSetting("#", addressSettings());
        if (folder != null) {
            settings.setBrokerInstance(folder.toFile());
        }
        server = ActiveMQServers.newActiveMQServer(settings);
        start();
    }

    /** Starts a broker that loses its queues, messages and prepared branches when it stops. */
    public static TestBroker inMemory() {
        return create(null);
    }

    /** Starts a broker that keeps its state in the folder. */
    public static TestBroker persistent(Path folder) {
        return create(folder);
    }

    public String url() {
        return url;
    }

    /** Returns a new, unpooled factory, which also makes XA connections. */
    public ActiveMQConnectionFactory connections() {
        return new ActiveMQConnectionFactory(url);
    }

    /** The broker itself, for inspecting and changing its queues. */
    public ActiveMQServer server() {
        return server;
    }

    /** Creates a durable point-to-point queue. */
    public void createQueue(String name) throws Exception {
        server.createQueue(
                QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST).setAutoCreateAddress(true));
    }

    /** Starts the broker again after {@link #stop}. */
    public void start() throws Exception {
        server.start();
        if (!server.isActive()) {
            throw new IllegalStateException("The broker did not start. Its log has the cause");
        }
    }

    /** Simulates an outage. */
    public void stop() throws Exception {
        server.stop();
    }

    @Override
    public void close() throws Exception {
        stop();
    }

    /** Throws no checked exception, so that a broker can initialize a field. */
    private static TestBroker create(@Nullable Path folder) {
        try {
            return new TestBroker(folder);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static AddressSettings addressSettings() {
        return new AddressSettings()
                .setMaxDeliveryAttempts(-1)
                .setRedeliveryDelay(REDELIVERY_DELAY_MILLIS)
                .setDeadLetterAddress(SimpleString.of(""))
                .setExpiryAddress(SimpleString.of(""))
                .setDefaultConsumerWindowSize(0)
                .setAutoCreateAddresses(false)
                .setAutoCreateQueues(false)
                .setAutoDeleteAddresses(false)
                .setAutoDeleteQueues(false);
    }
}
