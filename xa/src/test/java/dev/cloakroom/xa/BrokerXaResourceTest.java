package dev.cloakroom.xa;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerXaResourceTest {
    private static final String QUEUE = "placeholders";
    private static final long TIMEOUT_MILLIS = 10_000;

    private ActiveMQServer broker;

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        Configuration settings = new ConfigurationImpl()
                .addAcceptorConfiguration("here", "vm://0")
                .addQueueConfiguration(QueueConfiguration.of(QUEUE))
                .setJournalType(JournalType.NIO)
                .setJMXManagementEnabled(false)
                .setSecurityEnabled(false)
                .setMaxDiskUsage(-1);
        settings.setBrokerInstance(folder.toFile());
        broker = ActiveMQServers.newActiveMQServer(settings);
        broker.start();
    }

    @AfterEach
    void stop() throws Exception {
        broker.stop();
    }

    @Test
    void aFrozenNodesMessageIsRedeliveredAfterAnotherNodeCommitsItsBranch() throws Exception {
        try (ServerLocator locator = ActiveMQClient.createServerLocator("vm://0?consumerWindowSize=0");
                ClientSessionFactory frozen = locator.createSessionFactory();
                ClientSessionFactory survivor = locator.createSessionFactory()) {
            ClientSession deciding = frozen.createXASession();
            RemotingConnection connection =
                    broker.getSessions().iterator().next().getRemotingConnection();
            ClientSession holding = frozen.createSession().start();
            send(holding, "held");
            assertThat(next(holding.createConsumer(QUEUE))).isEqualTo("held");

            Xid xid = new XidImpl(new byte[] {1}, 1, new byte[] {1});
            NamedXaResource branch = new BrokerXaResource("broker", deciding);
            branch.start(xid, XAResource.TMNOFLAGS);
            send(deciding, "decided");
            branch.end(xid, XAResource.TMSUCCESS);
            branch.prepare(xid);
            survivor.createXASession().commit(xid, false);
            ClientConsumer survivingConsumer = survivor.createSession().start().createConsumer(QUEUE);
            assertThat(next(survivingConsumer)).isEqualTo("decided");

            connection.fail(new ActiveMQException("The node has ended"));

            assertThat(next(survivingConsumer)).isEqualTo("held");
        }
    }

    private static void send(ClientSession session, String name) throws ActiveMQException {
        try (ClientProducer producer = session.createProducer(QUEUE)) {
            producer.send(session.createMessage(true).putStringProperty("name", name));
        }
    }

    private static String next(ClientConsumer consumer) throws ActiveMQException {
        ClientMessage message = consumer.receive(TIMEOUT_MILLIS);
        return message == null ? "nothing" : message.getStringProperty("name");
    }
}
