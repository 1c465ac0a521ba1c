package dev.cloakroom.e2e;

import dev.cloakroom.postgres.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;
import org.apache.commons.io.file.PathUtils;
import org.jdbi.v3.core.Jdbi;

/**
 * A PostgreSQL and an Artemis that keep running when a node stops. The broker has its default settings, which drop a
 * message after ten rollbacks.
 */
final class ExternalServers implements AutoCloseable {
    static final String BROKER_PASSWORD = "broker-secret";

    /** A broker user with every permission except {@code manage}. */
    static final String GUEST = "guest";

    final EmbeddedPostgres postgres;
    final ActiveMQServer broker;
    private final Path home = PackagedProduct.newHome();
    private final String brokerUrl = "tcp://127.0.0.1:" + NodeProcess.freePort();

    ExternalServers() throws Exception {
        postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv());
        broker = broker(home.resolve("broker"), brokerUrl);
        broker.start();
    }

    static ActiveMQServer broker(Path folder, String url) throws Exception {
        Configuration settings = new ConfigurationImpl()
                .addAcceptorConfiguration("tcp", url)
                .setJournalType(JournalType.NIO)
                .setJMXManagementEnabled(false)
                .setMaxDiskUsage(-1);
        settings.setBrokerInstance(folder.toFile());
        return ActiveMQServers.newActiveMQServer(settings, null, new SinglePasswordSecurity());
    }

    String yaml() throws IOException {
        return "database: { url: '" + postgres.url() + "', user: cloakroom, password: '" + postgres.password() + "' }\n"
                + "broker: { url: '" + brokerUrl + "', user: app, password: " + BROKER_PASSWORD + " }\n";
    }

    Jdbi database() throws IOException {
        return Jdbi.create(postgres.url(), EmbeddedPostgres.USER, postgres.password());
    }

    @Override
    public void close() throws Exception {
        broker.stop();
        postgres.close();
        PathUtils.deleteDirectory(home);
    }

    private static final class SinglePasswordSecurity implements ActiveMQSecurityManager {
        @Override
        public boolean validateUser(String user, String password) {
            return BROKER_PASSWORD.equals(password);
        }

        @Override
        public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType checkType) {
            return validateUser(user, password) && !(GUEST.equals(user) && checkType == CheckType.MANAGE);
        }
    }
}
