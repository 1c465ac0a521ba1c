package dev.cloakroom.journal;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.jdbc.DayPartitions;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.Uncheck;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.postgresql.ds.PGSimpleDataSource;

/** Provides a real PostgreSQL with the schema, and empties the journal before each test. */
final class JournalDatabase implements BeforeEachCallback {
    static final Jdbi JDBI = Uncheck.get(JournalDatabase::start);

    @Override
    public void beforeEach(ExtensionContext context) throws SQLException {
        JDBI.useHandle(handle -> {
            new DayPartitions(handle, "cloakroom.event").dropBefore(LocalDate.MAX);
            handle.execute("TRUNCATE cloakroom.journal_day, cloakroom.follower, cloakroom.audit_event");
        });
        new JournalRetention(JDBI, Duration.ofDays(21), Clock.systemUTC()).prepare();
    }

    static void log(Handle handle, String topic, String text) {
        handle.execute("INSERT INTO cloakroom.log (host, process, topic, text) VALUES ('h', 'p', ?, ?)", topic, text);
    }

    static void log(String text) {
        JDBI.useHandle(handle -> log(handle, "test", text));
    }

    static Clock daysAhead(int days) {
        return Clock.offset(Clock.systemUTC(), Duration.ofDays(days));
    }

    private static Jdbi start() throws IOException {
        Path home = Files.createTempDirectory(
                "cloakroom-test", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx--x--x")));
        EmbeddedPostgres postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv());
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Uncheck.run(() -> {
                    postgres.close();
                    PathUtils.deleteDirectory(home);
                })));
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(postgres.url());
        source.setUser(EmbeddedPostgres.USER);
        source.setPassword(postgres.password());
        try {
            Schema.migrate(source);
        } catch (SQLException e) {
            throw new IOException(e);
        }
        return JdbiFactory.create(source);
    }
}
