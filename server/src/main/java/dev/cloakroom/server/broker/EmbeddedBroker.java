package dev.cloakroom.server.broker;

import dev.cloakroom.routes.Queues;
import dev.cloakroom.server.access.Tls;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.config.Listen;
import dev.cloakroom.xa.Life;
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

/** An Artemis in this process, with every setting that a guarantee rests on. */
public final class EmbeddedBroker implements AutoCloseable {
    private static final String URL = "vm://0";
    private static final String PORT = "outsiders";

    /** With the prefixes, a STOMP client can answer to the reply-to that it is given. */
    private static final String PORT_OPTIONS =
            "?protocols=CORE,AMQP,STOMP;anycastPrefix=queue://;multicastPrefix=topic://"
                    + ";connectionsAllowed=256;useEpoll=false;useKQueue=false;autoStart=false";

    private static final int MIB = 1 << 20;

    final ActiveMQServer server;
    private final Outsiders outsiders;
    private final Subscriptions subscriptions;
    private boolean closed;

    private final OwnBranches ownBranches;

    private final Map<String, Object> security;
    private Set<String> granted = Set.of();

    private EmbeddedBroker(Configuration settings, Life life, Map<String, Object> security) {
        this.security = security;
        ownBranches = new OwnBranches(life);
        outsiders = new Outsiders();
        server = ActiveMQServers.newActiveMQServer(settings, null, outsiders);
        subscriptions = new Subscriptions(server);
        server.registerBrokerPlugin(new NoWebSocket());
        server.registerBrokerPlugin(subscriptions);
        server.registerBrokerPlugin(new Replies());
    }

    /** Starts it, for the node alone. */
    public static EmbeddedBroker start(Path folder, Life life, @Nullable Tls tls) throws Exception {
        Configuration settings = new ConfigurationImpl()
                .setName("cloakroom")
                .addAcceptorConfiguration("node", URL)
                .setJMXManagementEnabled(false)
                .setPersistenceEnabled(true)
                .setJournalType(JournalType.NIO)
                .setJournalDatasync(true)
                .setJournalSyncTransactional(true)
                .setJournalSyncNonTransactional(true)
                // In nanoseconds. The default has a lone commit wait 3 ms for company.
                .setJournalBufferTimeout_NIO(50_000)
                // It would block at 90% of the disk however much is free, and with it the ACKs that free space.
                .setMaxDiskUsage(-1)
                .setGlobalMaxSize(16L * MIB)
                .addAddressSetting("#", addresses())
                .addAddressSetting(Queues.nameOf("#"), new AddressSettings().setMaxSizeMessages(5_000))
                // Each subscriber reads ahead by itself.
                .addAddressSetting(Queues.NOTIFICATIONS_ADDRESS, new AddressSettings().setMaxReadPageBytes(MIB / 4))
                .addAddressSetting(Queues.DEAD_LETTERS, deadLetters());
        settings.setBrokerInstance(folder.toFile());
        Outsiders.grant(settings);
        EmbeddedBroker broker =
                new EmbeddedBroker(settings, life, tls == null ? Map.of() : secured(tls, folder.resolve("tls.p12")));
        broker.revive();
        return broker;
    }

    public boolean isListening() {
        return server.getConfiguration().getAcceptorConfigurations().stream()
                .anyMatch(acceptor -> acceptor.getName().equals(PORT));
    }

    /**
     * Says who else may do what from now on. Whoever loses a right by that is disconnected.
     *
     * @param listen where outsiders reach it, or null if they need not. A port that is open stays so
     * @param consumerQueues the queues from which they may consume, each with its outlets
     */
    public synchronized void admit(@Nullable Listen listen, Map<String, List<String>> consumerQueues, Tokens tokens)
            throws Exception {
        Tokens before = outsiders.replace(tokens);
        Set<String> queues = new HashSet<>(granted);
        queues.addAll(consumerQueues.keySet());
        for (String queue : queues) {
            Set<Role> roles = Outsiders.ofConsumers(consumerQueues.getOrDefault(queue, List.of()));
            server.getConfiguration().putSecurityRoles(queue, roles);
            server.getSecurityRepository().addMatch(queue, roles);
        }
        granted = queues;
        ((SecurityStoreImpl) server.getSecurityStore()).invalidateAuthenticationCache();
        ((SecurityStoreImpl) server.getSecurityStore()).invalidateAuthorizationCache();
        server.getSessions().stream()
                .filter(session -> outsiders.hasLostARight(session, before)
                        || outsiders.consumesWithoutRight(session, consumerQueues))
                .forEach(session -> session.getRemotingConnection()
                        .fail(new ActiveMQSecurityException("Its token has been changed")));
        if (listen != null && !isListening()) {
            TransportConfiguration port = ConfigurationUtils.parseAcceptorURI(PORT, "tcp://" + listen + PORT_OPTIONS)
                    .get(0);
            port.getParams().putAll(security);
            server.getRemotingService().createAcceptor(port).start();
            server.getConfiguration().addAcceptorConfiguration(port);
        }
    }

    /** Connections with the node's own rights. */
    public ActiveMQConnectionFactory connections() {
        return new ActiveMQConnectionFactory(URL, Outsiders.NODE, outsiders.nodePassword());
    }

    /** Artemis takes its key only from a file. The password of that never leaves this process. */
    private static Map<String, Object> secured(Tls tls, Path file) throws IOException, GeneralSecurityException {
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

    private static AddressSettings addresses() {
        return new AddressSettings()
                // A rollback is for a fault of our own, which must never cost a placeholder.
                .setMaxDeliveryAttempts(-1)
                .setRedeliveryDelay(1_000)
                // Empty, and not absent, to say that none is wanted.
                .setDeadLetterAddress(SimpleString.of(""))
                .setExpiryAddress(SimpleString.of(""))
                // A backlog goes to disk, and not to the heap.
                .setAddressFullMessagePolicy(AddressFullMessagePolicy.PAGE)
                .setPageSizeBytes(MIB)
                .setMaxReadPageBytes(2 * MIB)
                // A consumer that is busy with a large payload must not sit on placeholders that others could take.
                .setDefaultConsumerWindowSize(0)
                .setAutoCreateAddresses(false)
                .setAutoCreateQueues(false)
                .setAutoDeleteAddresses(false)
                .setAutoDeleteQueues(false);
    }

    /** Nothing has to consume dead letters, so they are limited in memory and on disk. */
    private static AddressSettings deadLetters() {
        return new AddressSettings()
                .setMaxSizeBytes(MIB)
                .setMaxReadPageBytes(MIB / 4)
                .setPageLimitBytes(64L * MIB)
                .setPageFullMessagePolicy(PageFullMessagePolicy.DROP);
    }

    /** One round of the sweeper. */
    public synchronized void tend() throws Exception {
        if (!closed) {
            revive();
            subscriptions.dropSlow();
        }
    }

    /** Artemis stops itself when its disk fails or is full. */
    private void revive() throws Exception {
        if (server.getState() == ActiveMQServer.SERVER_STATE.STOPPED) {
            server.start();
            if (!server.isActive()) {
                server.stop();
                throw new IOException("its log above has the cause");
            }
            server.getRemotingService().addIncomingInterceptor(ownBranches);
            Acceptor port = server.getRemotingService().getAcceptor(PORT);
            if (port != null) {
                // Only now that the guard stands.
                port.start();
            }
        }
    }

    @Override
    public synchronized void close() throws Exception {
        closed = true;
        server.stop();
    }
}
