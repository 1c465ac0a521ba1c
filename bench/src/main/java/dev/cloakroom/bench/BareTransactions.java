package dev.cloakroom.bench;

import com.arjuna.ats.jta.common.jtaPropertyManager;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.server.broker.EmbeddedBroker;
import dev.cloakroom.xa.NodeInstanceId;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Session;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.messaginghub.pooled.jms.JmsPoolXAConnectionFactory;
import org.postgresql.xa.PGXADataSource;

/**
 * A baseline XA transaction: one insert of 4 KiB and one JMS send. Narayana has its default settings, with its log in
 * files, and the pools are unmodified. The PostgreSQL and Artemis servers have the same settings as in a node.
 */
final class BareTransactions implements AutoCloseable {
    private static final String QUEUE = "bare";

    private final EmbeddedPostgres postgres;
    private final EmbeddedBroker broker;
    private final TransactionManager transactions;
    private final AgroalDataSource database;
    private final JmsPoolXAConnectionFactory connections = new JmsPoolXAConnectionFactory();
    private final ProcessorMeter meter;

    BareTransactions(Path home, int threads) throws Exception {
        postgres = EmbeddedPostgres.start(home.resolve("bare-postgres"), System.getenv());
        meter = new ProcessorMeter().withPostgres(home.resolve("bare-postgres"));
        broker = EmbeddedBroker.start(home.resolve("bare-broker"), NodeInstanceId.ofThisProcess("bare"), null);
        try (QueueAdmin queues = new QueueAdmin(broker.connections(), QueueAdmin.AddressConfigurer.NONE)) {
            queues.create(List.of(), List.of(QUEUE));
        }
        System.setProperty(
                "ObjectStoreEnvironmentBean.objectStoreDir",
                home.resolve("bare-log").toString());
        System.setProperty("CoreEnvironmentBean.nodeIdentifier", "bare");
        transactions = jtaPropertyManager.getJTAEnvironmentBean().getTransactionManager();
        database = openPool(threads);
        try (java.sql.Connection connection = database.getConnection();
                Statement create = connection.createStatement()) {
            create.execute("CREATE TABLE bare (bytes bytea)");
        }
        connections.setConnectionFactory(broker.connections());
        connections.setTransactionManager(transactions);
        connections.setMaxIdleSessionsPerConnection(threads);
    }

    /** Narayana and Artemis run in this process, and so count as the client. */
    ProcessorMeter meter() {
        return meter;
    }

    void commit(byte[] bytes) throws Exception {
        transactions.begin();
        try (java.sql.Connection catalog = database.getConnection();
                PreparedStatement insert = catalog.prepareStatement("INSERT INTO bare VALUES (?)");
                Connection jms = connections.createConnection();
                Session session = jms.createSession()) {
            insert.setBytes(1, bytes);
            insert.executeUpdate();
            session.createProducer(session.createQueue(QUEUE))
                    .send(session.createTextMessage(UUID.randomUUID().toString()));
        }
        transactions.commit();
    }

    /** Empties the queue, and fails if it has fewer than {@code count} messages. */
    void drain(int count) throws IOException {
        try (JMSContext jms = broker.connections().createContext(JMSContext.SESSION_TRANSACTED)) {
            JMSConsumer consumer = jms.createConsumer(jms.createQueue(QUEUE));
            for (int i = 0; i < count; i++) {
                if (consumer.receive(10_000) == null) {
                    throw new IOException("A message is missing");
                }
            }
            jms.commit();
        }
    }

    @Override
    public void close() throws Exception {
        connections.stop();
        database.close();
        broker.close();
        postgres.close();
    }

    private AgroalDataSource openPool(int size) throws IOException, SQLException {
        AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
        settings.connectionPoolConfiguration()
                .maxSize(size)
                .transactionIntegration(new NarayanaTransactionIntegration(
                        transactions,
                        jtaPropertyManager.getJTAEnvironmentBean().getTransactionSynchronizationRegistry()))
                .connectionFactoryConfiguration()
                .connectionProviderClass(PGXADataSource.class)
                .jdbcUrl(postgres.url())
                .principal(new NamePrincipal(EmbeddedPostgres.USER))
                .credential(new SimplePassword(postgres.password()));
        return AgroalDataSource.from(settings);
    }
}
