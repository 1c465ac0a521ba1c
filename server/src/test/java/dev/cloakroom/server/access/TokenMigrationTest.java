package dev.cloakroom.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.cluster.TokenDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Tests how the migration treats the senders and idempotency keys in a catalog of release 0.1.0. */
class TokenMigrationTest {
    private static final Instant SENT = Instant.parse("2026-12-01T00:00:00Z");
    private static final Instant NOW = Instant.parse("2026-12-25T00:00:00Z");

    private static final String ROWS = """
            CREATE TEMPORARY TABLE sent AS SELECT gen_random_uuid() AS id, *
            FROM (VALUES ('partner', 'partner'), ('claimed', NULL), ('removed', 'removed')) v (sender, token);
            INSERT INTO cloakroom.payload (id, store, state, token) SELECT id, 'disk', 'staged', token FROM sent;
            INSERT INTO cloakroom.message (id, inbox, name, sender, size, crc32c, content_type, properties, batch, received_at)
            SELECT id, 'in', 'a', sender, 0, '', '', '{}', id, '2026-12-01Z' FROM sent;
            INSERT INTO cloakroom.upload (id, store, inbox, envelope, token, key, has_url)
            SELECT gen_random_uuid(), 'disk', 'in', '{}', '', 'watch' || chr(10) || rest, FALSE
            FROM unnest(ARRAY['1', '019b5c1e-0000-7000-8000-000000000000']) rest""";

    @Test
    void aTokenOwnsOnlyMessagesSentWithATokenOfItsName(@TempDir Path home) throws Exception {
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx--x--x"));
        try (EmbeddedPostgres postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv())) {
            PGSimpleDataSource database = new PGSimpleDataSource();
            database.setUrl(postgres.url());
            database.setUser(EmbeddedPostgres.USER);
            database.setPassword(postgres.password());
            Flyway.configure()
                    .dataSource(database)
                    .schemas("cloakroom")
                    .locations("classpath:dev/cloakroom/sql/migrations")
                    .target("2")
                    .load()
                    .migrate();
            Jdbi jdbi = JdbiFactory.create(database);
            jdbi.useHandle(handle -> handle.execute(ROWS));

            Schema.migrate(database);
            TokenDao tokens = Catalog.open(database, database, "node").tokens();
            tokens.markRemovedExcept(List.of("partner", "claimed"));

            assertThat(tokens.register("partner", List.of("a"), NOW)).isBefore(SENT);
            assertThat(tokens.register("claimed", List.of("b"), NOW)).isAfter(SENT);
            assertThat(tokens.register("removed", List.of("c"), NOW)).isAfter(SENT);
            List<String> keys = jdbi.withHandle(handle -> handle.select("SELECT key FROM cloakroom.upload")
                    .mapTo(String.class)
                    .list());
            assertThat(keys).containsExactly("watch\n019b5c1e-0000-7000-8000-000000000000");
        }
    }
}
