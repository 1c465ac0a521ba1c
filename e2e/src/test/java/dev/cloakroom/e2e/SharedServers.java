package dev.cloakroom.e2e;

import dev.cloakroom.postgres.EmbeddedPostgres;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jdbi.v3.core.Jdbi;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/**
 * The PostgreSQL and the Artemis that several nodes share. They are processes, or containers with the Maven profile
 * {@code containers}.
 */
record SharedServers(int databasePort, String databasePassword, int brokerPort, List<AutoCloseable> running)
        implements AutoCloseable {
    static SharedServers start(Path home) throws IOException {
        return Boolean.getBoolean("containers") ? containers() : processes(home);
    }

    private static SharedServers processes(Path home) throws IOException {
        EmbeddedPostgres postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv());
        BrokerProcess broker = new BrokerProcess(home.resolve("broker"));
        return new SharedServers(
                URI.create(postgres.url().substring("jdbc:".length())).getPort(),
                postgres.password(),
                broker.port,
                List.of(broker, postgres));
    }

    private static SharedServers containers() {
        String password = UUID.randomUUID().toString();
        GenericContainer<?> postgres = new GenericContainer<>("postgres:17")
                .withEnv(Map.of("POSTGRES_USER", "cloakroom", "POSTGRES_PASSWORD", password))
                .withCommand("postgres", "-c", "max_prepared_transactions=64", "-c", "max_connections=250")
                .withExposedPorts(5432)
                // The first of these lines comes from the temporary server that initializes the database.
                .waitingFor(Wait.forLogMessage(".*ready to accept connections.*\\n", 2));
        GenericContainer<?> broker = new GenericContainer<>("apache/artemis:2.57.0")
                .withEnv(Map.of("ARTEMIS_USER", "app", "ARTEMIS_PASSWORD", ExternalServers.BROKER_PASSWORD))
                .withExposedPorts(61616)
                .waitingFor(Wait.forLogMessage(".*AMQ221007.*\\n", 1));
        postgres.start();
        broker.start();
        return new SharedServers(
                postgres.getMappedPort(5432), password, broker.getMappedPort(61616), List.of(broker, postgres));
    }

    /** Returns the settings. The first port in each URL is closed, as that of a standby server can be. */
    String yaml() throws IOException {
        return yaml(NodeProcess.freePort());
    }

    String yaml(int firstPort) {
        return """
                database: { url: "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/postgres", user: cloakroom, password: "%s" }
                broker: { url: "(tcp://127.0.0.1:%d,tcp://127.0.0.1:%d)?ha=true", user: app, password: %s }
                """.formatted(
                firstPort, databasePort, databasePassword, firstPort, brokerPort, ExternalServers.BROKER_PASSWORD);
    }

    Jdbi database() {
        return Jdbi.create("jdbc:postgresql://127.0.0.1:" + databasePort + "/postgres", "cloakroom", databasePassword);
    }

    ActiveMQConnectionFactory broker() {
        return new ActiveMQConnectionFactory("tcp://127.0.0.1:" + brokerPort, "app", ExternalServers.BROKER_PASSWORD);
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable server : running) {
            server.close();
        }
    }
}
