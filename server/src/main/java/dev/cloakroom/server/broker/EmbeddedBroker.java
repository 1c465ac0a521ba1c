package dev.cloakroom.server.broker;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.xa.NodeInstanceId;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.ConfigurationUtils;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.security.impl.SecurityStoreImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.core.settings.impl.PageFullMessagePolicy;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.spi.core.remoting.Acceptor;
import org.jspecify.annotations.Nullable;

/** An Artemis broker inside this process. Every setting that a guarantee depends on is set explicitly. */
public final class EmbeddedBroker implements AutoCloseable {
    private static final String URL = "vm://0";
    private static final String EXTERNAL_ACCEPTOR = "outsiders";

    /** The prefixes let a STOMP client send to the reply-to address exactly as it received it. */
    private static final String ACCEPTOR_OPTIONS =
            "?protocols=CORE,AMQP,STOMP;anycastPrefix=queue://;multicastPrefix=topic://"
                    + ";connectionsAllowed=256;useEpoll=false;useKQueue=false;autoStart=false";

    private static final int MIB = 1 << 20;

    final ActiveMQServer server;
    private final BrokerSecurityManager securityManager;
    private final SubscriptionLimiter subscriptions;
    private boolean closed;

    private final XaGuardInterceptor xaGuard;

    private final Map<String, Object> tlsParams;
    private Set<String> queuesWithRoles = Set.of();

    private EmbeddedBroker(Configuration settings, NodeInstanceId instanceId, Map<String, Object> tlsParams) {
        this.tlsParams = tlsParams;
        xaGuard = new XaGuardInterceptor(instanceId);
        securityManager = new BrokerSecurityManager();
        server = ActiveMQServers.newActiveMQServer(settings, null, securityManager);
        subscriptions = new SubscriptionLimiter(server);
        server.registerBrokerPlugin(new WebSocketBlocker());
        server.registerBrokerPlugin(subscriptions);
        server.registerBrokerPlugin(new ReplyPlugin());
    }

    /** Starts the broker. Only the node can connect until {@link #configureAccess} opens the port. */
    public static EmbeddedBroker start(Path folder, NodeInstanceId instanceId, @Nullable TlsCertificate tls)
            throws Exception {
        Configuration settings = new ConfigurationImpl()
                .setName("cloakroom")
                .addAcceptorConfiguration("node", URL)
                .setJMXManagementEnabled(false)
                .setPersistenceEnabled(true)
                .setJournalType(JournalType.NIO)
                .setJournalDatasync(true)
                .setJournalSyncTransactional(true)
                .setJournalSyncNonTransactional(true)
                // In nanoseconds. With the default, a single commit waits 3 ms for others to fill the buffer.
                .setJournalBufferTimeout_NIO(50_000)
                // The default blocks all sends when the disk is 90% full, however much is free. That would also block
                // the ACKs that free space.
                .setMaxDiskUsage(-1)
                .setGlobalMaxSize(16L * MIB)
                .addAddressSetting("#", defaultAddressSettings())
                .addAddressSetting(QueueAdmin.nameOf("#"), new AddressSettings().setMaxSizeMessages(5_000))
                // Keep this small, because each subscriber has its own read-ahead.
                .addAddressSetting(QueueAdmin.NOTIFICATIONS_ADDRESS, new AddressSettings().setMaxReadPageBytes(MIB / 4))
                .addAddressSetting(QueueAdmin.DEAD_LETTERS, deadLetterSettings());
        settings.setBrokerInstance(folder.toFile());
        BrokerSecurityManager.configureRoles(settings);
        EmbeddedBroker broker = new EmbeddedBroker(
                settings, instanceId, tls == null ? Map.of() : writeKeyStore(tls, folder.resolve("tls.p12")));
        broker.startIfStopped();
        return broker;
    }

    public boolean isListening() {
        return server.getConfiguration().getAcceptorConfigurations().stream()
                .anyMatch(acceptor -> acceptor.getName().equals(EXTERNAL_ACCEPTOR));
    }

    /**
     * Sets the permissions of external clients. A client that loses a permission is disconnected.
     *
     * @param listen the address for external clients, or null if none is needed. An open port is never closed
     * @param consumerQueues the queues that external clients may consume, each with its outlets
     */
    public synchronized void configureAccess(
            @Nullable ListenAddress listen,
            Map<String, List<String>> consumerQueues,
            Tokens tokens,
            AccessRecorder recorder)
            throws Exception {
        securityManager.recordLoginsIn(recorder);
        Tokens before = securityManager.replace(tokens);
        Set<String> queues = new HashSet<>(queuesWithRoles);
        queues.addAll(consumerQueues.keySet());
        for (String queue : queues) {
            Set<Role> roles = BrokerSecurityManager.consumerRoles(consumerQueues.getOrDefault(queue, List.of()));
            server.getConfiguration().putSecurityRoles(queue, roles);
            server.getSecurityRepository().addMatch(queue, roles);
        }
        queuesWithRoles = queues;
        ((SecurityStoreImpl) server.getSecurityStore()).invalidateAuthenticationCache();
        ((SecurityStoreImpl) server.getSecurityStore()).invalidateAuthorizationCache();
        server.getSessions().stream()
                .filter(session -> securityManager.hasLostPermission(session, before)
                        || securityManager.consumesWithoutPermission(session, consumerQueues))
                .forEach(session -> session.getRemotingConnection()
                        .fail(new ActiveMQSecurityException("The token of this connection has changed")));
        if (listen != null && !isListening()) {
            TransportConfiguration acceptor = ConfigurationUtils.parseAcceptorURI(
                            EXTERNAL_ACCEPTOR, "tcp://" + listen + ACCEPTOR_OPTIONS)
                    .get(0);
            acceptor.getParams().putAll(tlsParams);
            server.getRemotingService().createAcceptor(acceptor).start();
            server.getConfiguration().addAcceptorConfiguration(acceptor);
        }
    }

    /** Returns a factory for connections that have the node's own permissions. */
    public ActiveMQConnectionFactory connections() {
        return new ActiveMQConnectionFactory(URL, BrokerSecurityManager.NODE, securityManager.nodePassword());
    }

    /** Writes the key store, because Artemis reads its key only from a file. The password never leaves this process. */
    private static Map<String, Object> writeKeyStore(TlsCertificate tls, Path file)
            throws IOException, GeneralSecurityException {
        try (OutputStream out = Files.newOutputStream(file)) {
            tls.store().store(out, tls.password().toCharArray());
        }
        return Map.of(
                "sslEnabled",
                "true",
                "keyStoreType",
                "PKCS12",
                "keyStorePath",
                file.toString(),
                "keyStorePassword",
                tls.password());
    }

    private static AddressSettings defaultAddressSettings() {
        return new AddressSettings()
                // A rollback means a fault on our side, which must never lose a placeholder.
                .setMaxDeliveryAttempts(-1)
                .setRedeliveryDelay(1_000)
                // An empty address says that none is wanted, which a missing one does not.
                .setDeadLetterAddress(SimpleString.of(""))
                .setExpiryAddress(SimpleString.of(""))
                // Page a backlog to disk, so that it does not fill the heap.
                .setAddressFullMessagePolicy(AddressFullMessagePolicy.PAGE)
                .setPageSizeBytes(MIB)
                .setMaxReadPageBytes(2 * MIB)
                // No prefetch: a consumer that is busy with a large payload must not hold placeholders that others
                // could take.
                .setDefaultConsumerWindowSize(0)
                .setAutoCreateAddresses(false)
                .setAutoCreateQueues(false)
                .setAutoDeleteAddresses(false)
                .setAutoDeleteQueues(false);
    }

    /** Nothing has to consume dead letters, so they are limited in memory and on disk. */
    private static AddressSettings deadLetterSettings() {
        return new AddressSettings()
                .setMaxSizeBytes(MIB)
                .setMaxReadPageBytes(MIB / 4)
                .setPageLimitBytes(64L * MIB)
                .setPageFullMessagePolicy(PageFullMessagePolicy.DROP);
    }

    /** Restarts the broker if it has stopped, and drops slow subscribers. Runs periodically. */
    public synchronized void maintain() throws Exception {
        if (!closed) {
            startIfStopped();
            subscriptions.dropSlow();
        }
    }

    /** Starts the broker if it is stopped. Artemis stops itself when its disk fails or is full. */
    private void startIfStopped() throws Exception {
        if (server.getState() == ActiveMQServer.SERVER_STATE.STOPPED) {
            server.start();
            if (!server.isActive()) {
                server.stop();
                throw new IOException("the broker's log lines above have the cause");
            }
            server.getRemotingService().addIncomingInterceptor(xaGuard);
            Acceptor acceptor = server.getRemotingService().getAcceptor(EXTERNAL_ACCEPTOR);
            if (acceptor != null) {
                // Open the port only after the XA interceptor is installed.
                acceptor.start();
            }
        }
    }

    @Override
    public synchronized void close() throws Exception {
        closed = true;
        server.stop();
    }
}
