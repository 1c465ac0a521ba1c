package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.NodeInstanceId;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import javax.sql.DataSource;
import org.apache.commons.io.file.PathUtils;
import org.jdbi.v3.core.Jdbi;

/** A real PostgreSQL and Narayana, shared by all tests, since a JVM can have only one coordinator. */
final class XaFixture {
    static final NodeInstanceId NODE_INSTANCE_ID = NodeInstanceId.ofThisProcess("test");
    static final XaFixture SHARED = new XaFixture();

    final String url;
    final ConnectionPools database;
    final XaCoordinator coordinator;
    final DataSource plain;
    final DataSource unsynced;
    final DataSource enlisted;
    final Catalog catalog;

    private XaFixture() {
        try {
            Path home = Files.createTempDirectory("cloakroom-test");
            EmbeddedPostgres postgres = EmbeddedPostgres.start(home, System.getenv());
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> unchecked(() -> {
                        postgres.close();
                        PathUtils.deleteDirectory(home);
                    })));
            url = postgres.url();
            database = new ConnectionPools(postgres.url(), EmbeddedPostgres.USER, postgres.password());
            plain = database.autoCommit(4);
            Schema.migrate(plain);
            new NodeDao(JdbiFactory.create(plain)).join(NODE_INSTANCE_ID.id(), "test");
            coordinator = new XaCoordinator(NODE_INSTANCE_ID, database.autoCommit(2), () -> {});
            unsynced = database.unsynced(2);
            enlisted = database.enlisted(coordinator);
            catalog = Catalog.open(plain, enlisted, "test");
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    interface Work {
        void run() throws Exception;
    }

    void commit(Work work) {
        coordinator.run(() -> unchecked(work));
    }

    void rollBack(Work work) {
        assertThatThrownBy(() -> commit(() -> {
                    work.run();
                    throw new CancellationException();
                }))
                .hasRootCauseInstanceOf(CancellationException.class);
    }

    long count(String rows) {
        return Jdbi.create(plain)
                .withHandle(handle -> handle.select("SELECT count(*) FROM " + rows)
                        .mapTo(Long.class)
                        .one());
    }

    static void unchecked(Work work) {
        try {
            work.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
