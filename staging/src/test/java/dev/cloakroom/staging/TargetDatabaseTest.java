package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.EarlyPrepareXaResource;
import dev.cloakroom.xa.TargetDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class TargetDatabaseTest {
    private final XaFixture rig = XaFixture.SHARED;

    @Test
    void aBranchStaysInTheLogIfOnlyAnotherUserCanBeScanned() {
        // Uses a separate database. In the catalog's, recovery's superuser connection would find the branch.
        sql("CREATE USER a PASSWORD 'a'; CREATE USER b PASSWORD 'b'; CREATE DATABASE side OWNER b");
        String url = rig.server.url().replace(rig.server.name(), "side");
        Jdbi target = Jdbi.create(url, "b", "b");
        target.useHandle(handle -> handle.execute("CREATE TABLE public.side ()"));
        var unused = new TargetDatabase("a", new ConnectionPools(url, "a", "a"), rig.coordinator);
        TargetDatabase b = new TargetDatabase("b", new ConnectionPools(url, "b", "b"), rig.coordinator);
        rig.commit(() -> {
            EarlyPrepareXaResource branch = b.begin();
            branch.connection().createStatement().execute("INSERT INTO public.side DEFAULT VALUES");
            branch.prepareEarly();
            XaPhaseHook.enlist(
                    "prepare",
                    () -> sql(
                            "ALTER USER b NOLOGIN; SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'b'"));
            Jdbi.create(rig.enlisted).useHandle(handle -> handle.execute("SELECT 1"));
        });
        rig.coordinator.recovery().scan();
        rig.coordinator.recovery().scan();
        assertThat(rig.count("cloakroom.transaction_log")).isOne();

        sql("ALTER USER b LOGIN");
        await().until(() -> {
            rig.coordinator.recovery().scan();
            return rig.count("cloakroom.transaction_log") == 0;
        });
        target.useHandle(handle -> assertThat(handle.select("SELECT count(*) FROM side")
                        .mapTo(Long.class)
                        .one())
                .isOne());
    }

    @Test
    void closingAPlainConnectionEndsItsSession() throws SQLException {
        try (TargetDatabase target = new TargetDatabase("plain", rig.database, rig.coordinator)) {
            String session;
            try (Connection connection = target.connect()) {
                session = "pg_stat_activity WHERE pid = "
                        + connection.unwrap(PGConnection.class).getBackendPID();
                assertThat(connection.getAutoCommit()).isTrue();
                assertThat(rig.count(session)).isOne();
            }
            await().until(() -> rig.count(session) == 0);
        }
    }

    private void sql(String statements) {
        Jdbi.create(rig.plain)
                .useHandle(handle -> handle.createScript(statements).executeAsSeparateStatements());
    }
}
