package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Nodes;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.Sql;
import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.Database;
import dev.cloakroom.xa.Life;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import javax.sql.DataSource;
import org.apache.commons.io.file.PathUtils;
import org.jdbi.v3.core.Jdbi;

/** A real PostgreSQL and Narayana, shared by all tests, since a JVM can have only one coordinator. */
final class Rig {
    static final Life LIFE = Life.ofThisProcess("test");
    static final Rig SHARED = new Rig();

    final String url;
    final Database database;
    final Coordinator coordinator;
    final DataSource plain;
    final DataSource unsynced;
    final DataSource enlisted;
    final Catalog catalog;

    private Rig() {
        try {
            Path home = Files.createTempDirectory("cloakroom-test");
            EmbeddedPostgres postgres = EmbeddedPostgres.start(home, System.getenv());
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> unchecked(() -> {
                        postgres.close();
                        PathUtils.deleteDirectory(home);
                    })));
            url = postgres.url();
            database = new Database(postgres.url(), EmbeddedPostgres.USER, postgres.password());
            plain = database.plain(4);
            Schema.migrate(plain);
            new Nodes(Sql.on(plain)).join(LIFE.id(), "test");
            coordinator = new Coordinator(LIFE, database.plain(2), () -> {});
            unsynced = database.unsynced(2);
            enlisted = database.enlisted(coordinator);
            catalog = Catalog.on(plain, enlisted, "test");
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
