package dev.cloakroom.server;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/** An Artemis in this process, with every setting that a guarantee rests on. */
final class EmbeddedBroker implements AutoCloseable {
    static final String URL = "vm://0";

    private static final int MIB = 1 << 20;

    final ActiveMQServer server;
    private boolean closed;

    private EmbeddedBroker(ActiveMQServer server) {
        this.server = server;
    }

    static EmbeddedBroker start(Path folder) throws Exception {
        Configuration settings = new ConfigurationImpl()
                .setName("cloakroom")
                .addAcceptorConfiguration("node", URL)
                .setSecurityEnabled(false)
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
                .addAddressSetting("#", addresses());
        settings.setBrokerInstance(folder.toFile());
        ActiveMQServer server = ActiveMQServers.newActiveMQServer(settings);
        server.start();
        if (!server.isActive()) {
            server.stop();
            throw new IOException("its log above has the cause");
        }
        return new EmbeddedBroker(server);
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
                .setAutoCreateAddresses(false)
                .setAutoCreateQueues(false)
                .setAutoDeleteAddresses(false)
                .setAutoDeleteQueues(false);
    }

    /** Starts it again if it has stopped itself, as it does when its disk is full. */
    synchronized void revive() throws Exception {
        if (!closed && server.getState() == ActiveMQServer.SERVER_STATE.STOPPED) {
            server.start();
            if (!server.isActive()) {
                server.stop();
                throw new IOException("The broker cannot start again");
            }
        }
    }

    @Override
    public synchronized void close() throws Exception {
        closed = true;
        server.stop();
    }
}
