package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.csv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** It compiles the locale, and starts a PostgreSQL that can find it. */
@Tag("long")
class WhenADatabaseHasGermanMoneyTest {
    @TempDir
    Path home;

    @Test
    void aDecimalPointIsNotReadAsAThousandsSeparator() throws Exception {
        assumeTrue(shell("command -v localedef") == 0 || System.getenv("CI") != null, "localedef is not installed");
        assertThat(shell("chmod 755 .; mkdir -m 755 locales; localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8"))
                .isZero();

        try (EmbeddedPostgres postgres = startWithLocales()) {
            Jdbi database = Jdbi.create(postgres.url(), EmbeddedPostgres.USER, postgres.password());
            database.useHandle(handle -> {
                handle.execute("CREATE TABLE t (amount money)");
                handle.execute("ALTER DATABASE postgres SET lc_monetary = 'de_DE.UTF-8'");
            });

            new TableFixture(new DatabaseLogin(postgres.url(), EmbeddedPostgres.USER, postgres.password()))
                    .load(csv().header().build(), "amount\n1234.56\n\"-1.000,5 €\"\n");

            List<String> amounts = database.withHandle(handle -> handle.select("SELECT CAST(amount AS numeric) FROM t")
                    .mapTo(String.class)
                    .list());
            assertThat(amounts).containsExactly("1234.56", "-1000.50");
        }
    }

    /** A JVM cannot change its own environment, so scripts set {@code LOCPATH} for PostgreSQL's programs. */
    private EmbeddedPostgres startWithLocales() throws IOException {
        Path scripts = Files.createDirectory(home.resolve("bin"));
        try (EmbeddedPostgres plain = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv())) {
            for (Path program : DurableFiles.list(plain.binaries(), "*")) {
                Path script = Files.writeString(
                        scripts.resolve(program.getFileName()),
                        "#!/bin/sh\nLOCPATH='%s' exec '%s' \"$@\"\n".formatted(home.resolve("locales"), program));
                Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        }
        return EmbeddedPostgres.start(home.resolve("postgres"), Map.of("CLOAKROOM_POSTGRES", scripts.toString()));
    }

    private int shell(String command) throws IOException, InterruptedException {
        return new ProcessBuilder("sh", "-c", command)
                .directory(home.toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .waitFor();
    }
}
