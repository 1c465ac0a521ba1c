package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.contracts.Work;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.testkit.TestDatabase;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.NodeInstanceId;
import dev.cloakroom.xa.XaCoordinator;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;

/** A real PostgreSQL and Narayana, shared by all tests, since a JVM can have only one coordinator. */
final class XaFixture {
    static final NodeInstanceId NODE_INSTANCE_ID = NodeInstanceId.ofThisProcess("test");
    static final XaFixture SHARED = new XaFixture();

    final TestDatabase server = TestDatabase.create();
    final ConnectionPools database;
    final XaCoordinator coordinator;
    final DataSource plain;
    final DataSource unsynced;
    final DataSource enlisted;
    final Catalog catalog;

    private XaFixture() {
        try {
            database = new ConnectionPools(server.url(), server.user(), server.password());
            plain = database.autoCommit(4);
            Schema.migrate(plain);
            new NodeDao(JdbiFactory.create(plain)).join(NODE_INSTANCE_ID.id(), "test");
            coordinator = new XaCoordinator(NODE_INSTANCE_ID, database.autoCommit(2), () -> {});
            unsynced = database.unsynced(2);
            enlisted = database.enlisted(coordinator);
            catalog = Catalog.open(plain, enlisted, "test");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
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
