package dev.cloakroom.bench;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.server.broker.EmbeddedBroker;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.NodeInstanceId;
import dev.cloakroom.xa.XaCoordinator;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;

/**
 * A baseline XA transaction: one insert of 4 KiB and one JMS send. Narayana, PostgreSQL and Artemis have the same
 * settings as in a node.
 */
final class BareTransactions implements AutoCloseable {
    private static final String QUEUE = "bare";

    private final EmbeddedPostgres postgres;
    private final EmbeddedBroker broker;
    private final ConnectionPools database;
    private final XaCoordinator coordinator;
    private final DataSource enlisted;
    private final BrokerConnections connections;
    private final ProcessorMeter meter;

    BareTransactions(Path home) throws Exception {
        postgres = EmbeddedPostgres.start(home.resolve("bare-postgres"), System.getenv());
        meter = new ProcessorMeter().withPostgres(home.resolve("bare-postgres"));
        NodeInstanceId instanceId = NodeInstanceId.ofThisProcess("bare");
        broker = EmbeddedBroker.start(home.resolve("bare-broker"), instanceId, null);
        try (QueueAdmin queues = new QueueAdmin(broker.connections(), QueueAdmin.AddressConfigurer.NONE)) {
            queues.create(List.of(), List.of(QUEUE));
        }
        database = new ConnectionPools(postgres.url(), EmbeddedPostgres.USER, postgres.password());
        DataSource plain = database.autoCommit(6);
        Schema.migrate(plain);
        JdbiFactory.create(plain).useHandle(handle -> handle.execute("CREATE TABLE bare (bytes bytea)"));
        new NodeDao(JdbiFactory.create(plain)).join(instanceId.id(), "bare");
        coordinator = new XaCoordinator(instanceId, plain, () -> {});
        enlisted = database.enlisted(coordinator);
        connections = new BrokerConnections(broker.connections(), coordinator);
    }

    /** Narayana and Artemis run in this process, and so count as the client. */
    ProcessorMeter meter() {
        return meter;
    }

    void commit(byte[] bytes) {
        coordinator.run(() -> {
            try (java.sql.Connection catalog = enlisted.getConnection();
                    PreparedStatement insert = catalog.prepareStatement("INSERT INTO bare VALUES (?)");
                    Connection jms = connections.factory().createConnection();
                    Session session = jms.createSession()) {
                insert.setBytes(1, bytes);
                insert.executeUpdate();
                session.createProducer(session.createQueue(QUEUE))
                        .send(session.createTextMessage(UUID.randomUUID().toString()));
            } catch (SQLException | JMSException e) {
                throw new IllegalStateException(e);
            }
        });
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
        connections.close();
        database.close();
        broker.close();
        postgres.close();
    }
}
