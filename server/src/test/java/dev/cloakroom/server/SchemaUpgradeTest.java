package dev.cloakroom.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.jta.xa.XATxConverter;
import dev.cloakroom.engine.cluster.SchemaUpgrade;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.xa.ConnectionPools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.commons.lang3.ArrayUtils;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaUpgradeTest {
    @Test
    void waitsForRunningNodesAndThenSettlesWhatTheyLeftPrepared(@TempDir Path home) throws Exception {
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx--x--x"));
        try (EmbeddedPostgres postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv());
                ConnectionPools database =
                        new ConnectionPools(postgres.url(), EmbeddedPostgres.USER, postgres.password());
                Handle old = Jdbi.open(postgres.url(), EmbeddedPostgres.USER, postgres.password())) {
            DataSource plain = database.autoCommit(6);
            Flyway.configure()
                    .dataSource(plain)
                    .schemas("cloakroom")
                    .locations("classpath:dev/cloakroom/sql/migrations")
                    .target("2")
                    .load()
                    .migrate();
            String instanceId = strings(old, "SELECT id FROM cloakroom.catalog").get(0) + "-0123456789abcdef";
            old.execute("INSERT INTO cloakroom.node (life, name) VALUES (?, 'old')", instanceId);
            Uid decided = prepare(old, instanceId, "decided");
            prepare(old, instanceId, "undecided");
            old.execute(
                    "INSERT INTO cloakroom.transaction_log (id, life, record) VALUES (?, ?, '')",
                    decided.stringForm(),
                    instanceId);

            Config file = Config.read(
                    Files.writeString(home.resolve("cloakroom.yaml"), "central: true"),
                    Config.Overrides.NONE,
                    Map.of());
            old.execute(
                    "INSERT INTO cloakroom.configuration VALUES (1, now(), 'ops', ?)",
                    "inboxes: { in: {} }\noutlets: { out: { type: folder, path: $HOME/out } }");
            assertThatThrownBy(() -> SchemaUpgrade.run(database, plain, file.snapshot()::withCentralRouting))
                    .hasMessageContainingAll("${HOME}", "has not been upgraded");
            old.execute("DELETE FROM cloakroom.configuration");

            old.execute("SET application_name = 'cloakroom 0123456789abcdef'");
            assertThatThrownBy(() -> SchemaUpgrade.run(database, plain, file.snapshot()::withCentralRouting))
                    .hasMessageContaining("Node old is running an earlier release");
            assertThat(strings(old, "SELECT gid FROM pg_prepared_xacts")).hasSize(2);

            old.execute("RESET application_name");
            try (ConnectionPools withShortTimeout = new ConnectionPools(
                            postgres.url() + (postgres.url().contains("?") ? "&" : "?") + "socketTimeout=1",
                            EmbeddedPostgres.USER,
                            postgres.password());
                    Connection migration = withShortTimeout.withoutTimeout().getConnection()) {
                assertThat(migration.getNetworkTimeout()).isZero();
            }
            SchemaUpgrade.run(database, plain, file.snapshot()::withCentralRouting);
            assertThat(strings(old, "SELECT gid FROM pg_prepared_xacts")).isEmpty();
            assertThat(strings(old, "SELECT outlet FROM cloakroom.pause")).containsExactly("decided");
            assertThat(strings(old, "SELECT id FROM cloakroom.transaction_log")).containsExactly(decided.stringForm());
        }
    }

    /** Prepares a branch, named as Narayana and the driver would name it. Its locks block any {@code ALTER TABLE}. */
    private static Uid prepare(Handle old, String instanceId, String outlet) {
        Uid transaction = new Uid();
        Base64.Encoder base64 = Base64.getEncoder();
        String gid = XATxConverter.FORMAT_ID + "_"
                + base64.encodeToString(ArrayUtils.addAll(transaction.getBytes(), instanceId.getBytes(UTF_8))) + "_"
                + base64.encodeToString(new Uid().getBytes());
        old.execute("BEGIN");
        old.execute(
                "LOCK cloakroom.message, cloakroom.delivery, cloakroom.payload, cloakroom.upload IN ROW EXCLUSIVE MODE");
        old.execute("INSERT INTO cloakroom.pause VALUES (?)", outlet);
        old.execute("PREPARE TRANSACTION '" + gid + "'");
        return transaction;
    }

    private static List<String> strings(Handle handle, String query) {
        return handle.select(query).mapTo(String.class).list();
    }
}
