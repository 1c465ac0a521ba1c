package dev.cloakroom.server.boot;

import dev.cloakroom.engine.Broker;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.task.Scheduler;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.broker.EmbeddedBroker;
import dev.cloakroom.server.broker.ExternalBrokerSetup;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.xa.NodeInstanceId;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;

/** The node's broker: an embedded Artemis that it starts, or an external one. */
final class NodeBroker implements Broker {
    private final Supplier<Config> config;
    private final DataFolder data;
    private final Scheduler scheduler;
    private final ShutdownStack started = new ShutdownStack();
    private volatile @Nullable EmbeddedBroker embedded;
    private @Nullable Access applied;

    private record Access(Config config, Tokens tokens, AccessRecorder recorder) {}

    NodeBroker(Supplier<Config> config, DataFolder data, Scheduler scheduler) {
        this.config = config;
        this.data = data;
        this.scheduler = scheduler;
    }

    @Override
    public ActiveMQConnectionFactory connect(NodeInstanceId instanceId) {
        Config.Login external = config.get().broker();
        if (external != null) {
            return connectToExternal(external);
        }
        EmbeddedBroker broker = started.start(
                "The embedded broker cannot start",
                () -> EmbeddedBroker.start(
                        data.folder("broker"), instanceId, config.get().tls()));
        started.add(scheduler.newGroup()).every(Duration.ofSeconds(2), "the embedded broker", broker::maintain);
        embedded = broker;
        return broker.connections();
    }

    @Override
    public QueueAdmin.AddressConfigurer addressConfigurer(ActiveMQConnectionFactory factory) {
        return embedded == null && config.get().managesBroker()
                ? new ExternalBrokerSetup(factory)
                : QueueAdmin.AddressConfigurer.NONE;
    }

    /** An external broker does its own authorization. */
    @Override
    public boolean mayAcknowledge(@Nullable String user, String outlet) {
        return embedded == null
                || config.get()
                        .tokens()
                        .named(user)
                        .filter(caller -> caller.may(Caller.CONSUME + outlet))
                        .isPresent();
    }

    /** Opens the embedded broker's port if the configuration needs it, and applies its tokens. It is idempotent. */
    synchronized void configureAccess(Config next, AccessRecorder recorder) throws Exception {
        EmbeddedBroker broker = embedded;
        if (broker == null) {
            return;
        }
        ListenAddress listen = next.brokerListen();
        if (listen != null && !broker.isListening()) {
            // Test the port first. Artemis would only log that it is in use, and continue without it.
            Ports.bind(listen, "broker.listen").close();
        }
        Tokens tokens = next.tokens().at(Instant.now());
        broker.configureAccess(listen, next.routing().consumerQueues(), tokens, recorder);
        applied = new Access(next, tokens, recorder);
    }

    /** Disconnects the clients whose token has expired. A background task calls this. */
    synchronized void applyExpiry() throws Exception {
        if (applied != null && !applied.tokens().at(Instant.now()).equals(applied.tokens())) {
            configureAccess(applied.config(), applied.recorder());
        }
    }

    @Override
    public void close() {
        started.close();
    }

    private static ActiveMQConnectionFactory connectToExternal(Config.Login login) {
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
