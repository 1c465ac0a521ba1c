package dev.cloakroom.server;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.server.broker.EmbeddedBroker;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Config.Login;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.server.config.Listen;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.xa.Database;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the embedded PostgreSQL and Artemis, or finds the external ones. */
final class Servers {
    private static final Logger LOG = LoggerFactory.getLogger(Servers.class);

    private Servers() {}

    static Database database(@Nullable Login external, DataFolder data, Parts parts) throws IOException {
        if (external != null) {

            return parts.add(new Database(external.url(), external.user(), external.password()));
        }
        EmbeddedPostgres postgres = parts.start(
                "The embedded PostgreSQL cannot start",
                () -> EmbeddedPostgres.start(data.folder("postgres"), System.getenv()));
        LOG.info("PostgreSQL runs from {}", postgres.binaries());
        parts.add(new Sweepers()).every(Duration.ofSeconds(1), "the database", () -> {
            if (postgres.revive()) {
                LOG.warn("The embedded PostgreSQL had ended, and is started again. Its postgres.log may say why");
            }
        });
        return parts.add(new Database(postgres.url(), EmbeddedPostgres.USER, postgres.password()));
    }

    /** Connections to a database that is fit to be the catalog, and has its schema. */
    static DataSource prepared(Database database, int connections) {
        return Parts.step("The database cannot be used", () -> {
            DataSource plain = database.plain(connections);
            List<String> advice = Schema.unfitSettings(plain, Database.MAX_TRANSACTIONS);
            if (!advice.isEmpty()) {
                throw new ConfigException(
                        "The database cannot keep Cloakroom's guarantees: " + String.join("; ", advice) + ".");
            }
            Schema.migrate(plain);
            return plain;
        });
    }

    static ActiveMQConnectionFactory broker(Config config, DataFolder data, Parts parts) throws IOException {
        ActiveMQConnectionFactory factory = parts.addUnlessInUse(
                config.broker() == null ? embedded(config, data, parts) : connections(config.broker()));
        // A consumer that is busy with a large payload must not sit on a placeholder that another could take.
        factory.setConsumerWindowSize(0);
        // A silent reconnection would carry on with a transaction that the broker has forgotten.
        factory.setReconnectAttempts(0);
        return factory;
    }

    private static ActiveMQConnectionFactory embedded(Config config, DataFolder data, Parts parts) throws IOException {
        Listen listen = config.brokerListen();
        if (listen != null) {
            // Artemis would only log that the port is taken, and carry on without it.
            Ports.bind(listen, "broker.listen").close();
        }
        EmbeddedBroker broker = parts.start(
                "The embedded broker cannot start",
                () -> EmbeddedBroker.start(
                        data.folder("broker"),
                        data.nodeName(config.node()),
                        listen,
                        config.consumerQueues(),
                        config.tokens(),
                        config.tls()));
        parts.add(new Sweepers()).every(Duration.ofSeconds(2), "the broker", broker::tend);
        return broker.connections();
    }

    private static ActiveMQConnectionFactory connections(Login login) {
        try {
            return new ActiveMQConnectionFactory(login.url(), login.user(), login.password());
        } catch (RuntimeException e) {
            // Its message quotes the URL.
            throw new ConfigException("broker.url is not an Artemis URL such as tcp://HOST:61616.");
        }
    }
}
