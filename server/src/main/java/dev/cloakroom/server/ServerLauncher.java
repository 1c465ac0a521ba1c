package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.routes.QueueAdmin;
import dev.cloakroom.server.broker.EmbeddedBroker;
import dev.cloakroom.server.broker.ExternalBrokerSetup;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Config.Login;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.NodeInstanceId;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the embedded PostgreSQL and Artemis, or connects to external ones. */
final class ServerLauncher {
    private static final Logger LOG = LoggerFactory.getLogger(ServerLauncher.class);

    private ServerLauncher() {}

    static ConnectionPools database(
            @Nullable Login external, DataFolder data, TaskMonitor tasks, ShutdownStack shutdown) throws IOException {
        if (external != null) {

            return shutdown.add(new ConnectionPools(external.url(), external.user(), external.password()));
        }
        EmbeddedPostgres postgres = shutdown.start(
                "The embedded PostgreSQL cannot start",
                () -> EmbeddedPostgres.start(data.folder("postgres"), System.getenv()));
        LOG.info("PostgreSQL runs from {}", postgres.binaries());
        shutdown.add(new TaskScheduler(tasks)).every(Duration.ofSeconds(1), "the embedded database", () -> {
            if (postgres.restartIfStopped()) {
                LOG.warn("The embedded PostgreSQL had stopped, and was restarted. See its postgres.log for the cause");
            }
        });
        return shutdown.add(new ConnectionPools(postgres.url(), EmbeddedPostgres.USER, postgres.password()));
    }

    /** Checks the database's settings, upgrades its schema, and returns a connection pool for it. */
    static DataSource prepareCatalog(ConnectionPools database, int connections, Config file) {
        return ShutdownStack.runStartStep("The database at " + database.address() + " cannot be used", () -> {
            DataSource plain = database.autoCommit(connections);
            requireSafeSettings(plain, 1);
            SchemaUpgrade.run(database, plain, file);
            return plain;
        });
    }

    static void requireSafeSettings(DataSource database, int nodes) {
        List<String> advice = Schema.checkServerSettings(database, nodes * ConnectionPools.MAX_TRANSACTIONS);
        if (!advice.isEmpty()) {
            throw new ConfigException(
                    "The database cannot keep Cloakroom's guarantees: " + String.join("; ", advice) + ".");
        }
    }

    /** The node's access to its broker. {@code embedded} is null if the broker is external. */
    record Broker(
            ActiveMQConnectionFactory connections,
            QueueAdmin queues,
            @Nullable EmbeddedBroker embedded) {
        void prepareFor(Config next) throws Exception {
            queues.create(next.outlets().keySet(), next.consumerQueues().keySet());
            if (embedded != null) {
                configureAccess(embedded, next);
            }
        }
    }

    static Broker broker(
            Config config, NodeInstanceId instanceId, DataFolder data, TaskMonitor tasks, ShutdownStack shutdown)
            throws IOException {
        EmbeddedBroker embedded = config.broker() == null ? embedded(config, instanceId, data, tasks, shutdown) : null;
        ActiveMQConnectionFactory factory = shutdown.addUnlessInUse(
                embedded == null ? connections(requireNonNull(config.broker())) : embedded.connections());
        // No prefetch: a consumer that is busy with a large payload must not hold a placeholder that another could
        // take.
        factory.setConsumerWindowSize(0);
        // An automatic reconnect would continue a transaction that the broker has forgotten.
        factory.setReconnectAttempts(0);
        return new Broker(
                factory,
                shutdown.add(new QueueAdmin(
                        factory,
                        embedded == null && config.managesBroker()
                                ? new ExternalBrokerSetup(factory)
                                : QueueAdmin.AddressConfigurer.NONE)),
                embedded);
    }

    private static EmbeddedBroker embedded(
            Config config, NodeInstanceId instanceId, DataFolder data, TaskMonitor tasks, ShutdownStack shutdown) {
        EmbeddedBroker broker = shutdown.start(
                "The embedded broker cannot start",
                () -> EmbeddedBroker.start(data.folder("broker"), instanceId, config.tls()));
        shutdown.add(new TaskScheduler(tasks)).every(Duration.ofSeconds(2), "the embedded broker", broker::maintain);
        return broker;
    }

    private static void configureAccess(EmbeddedBroker broker, Config config) throws Exception {
        ListenAddress listen = config.brokerListen();
        if (listen != null && !broker.isListening()) {
            // Test the port first. Artemis would only log that it is in use, and continue without it.
            Ports.bind(listen, "broker.listen").close();
        }
        broker.configureAccess(listen, config.consumerQueues(), config.tokens());
    }

    private static ActiveMQConnectionFactory connections(Login login) {
        try {
            ActiveMQConnectionFactory factory =
                    new ActiveMQConnectionFactory(login.url(), login.user(), login.password());
            // After this time, the broker gives a frozen node's placeholders to the other nodes.
            factory.setConnectionTTL(30_000);
            factory.setClientFailureCheckPeriod(10_000);
            // Connect only to the brokers in the URL. A broker from the cluster topology could hold different queues.
            factory.setUseTopologyForLoadBalancing(false);
            // Try each broker once, briefly and without a pause, because all other new connections wait meanwhile.
            factory.setInitialConnectAttempts(1);
            factory.setRetryInterval(1);
            for (TransportConfiguration host : factory.getStaticConnectors()) {
                host.getParams().putIfAbsent(TransportConstants.NETTY_CONNECT_TIMEOUT, 3_000);
            }
            return factory;
        } catch (RuntimeException e) {
            // Leave out the cause, because its message quotes the URL.
            throw new ConfigException("broker.url is not an Artemis URL such as tcp://HOST:61616.");
        }
    }
}
