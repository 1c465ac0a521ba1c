package dev.cloakroom.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedPostgresTest {
    @TempDir
    Path folder;

    @BeforeEach
    void letTheDatabaseUserIn() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
    }

    @Test
    void prefersTheInstalledPostgres() throws Exception {
        assumeTrue(
                System.getenv("CI") != null || Files.isDirectory(Path.of("/usr/lib/postgresql")),
                "PostgreSQL is not installed");
        try (EmbeddedPostgres postgres = start(Map.of())) {
            assertThat(postgres.binaries()).startsWith(Path.of("/usr/lib/postgresql"));
            assertThat(query(postgres, "SHOW fsync")).isEqualTo("on");
            assertThatThrownBy(() -> DriverManager.getConnection(postgres.url(), EmbeddedPostgres.USER, "guess")
                            .close())
                    .hasMessageContaining("password authentication failed");
        }
    }

    @Test
    @Tag("long")
    void reopensDataWithTheVersionThatMadeIt() throws Exception {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "Binaries are bundled for Linux only");
        try (EmbeddedPostgres postgres = start(Map.of("CLOAKROOM_POSTGRES", "bundled"))) {
            assertThat(postgres.binaries()).startsWith(folder);
            query(postgres, "SELECT lo_create(4242)");
        }
        try (EmbeddedPostgres postgres = start(Map.of())) {
            assertThat(query(postgres, "SHOW server_version")).startsWith("18.");
            assertThat(query(postgres, "SELECT oid FROM pg_largeobject_metadata"))
                    .isEqualTo("4242");
        }
    }

    @Test
    @Tag("long")
    void replacesTheBundledProgramsOfAnotherReleaseOnce() throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "Binaries are bundled for Linux only");
        Path outdated = Files.createFile(
                Files.createDirectories(folder.resolve("bundled-18/bin")).resolve("outdated"));
        BinaryLocator binaries = new BinaryLocator(folder, Map.of("CLOAKROOM_POSTGRES", "bundled"));

        assertThat(binaries.find(OptionalInt.of(18)).resolve("postgres")).isExecutable();
        assertThat(outdated).doesNotExist();

        Path marker = Files.createFile(outdated);
        binaries.find(OptionalInt.of(18));
        assertThat(marker).exists();
    }

    @Test
    void takesOverAServerThatWasLeftRunning() throws Exception {
        try (EmbeddedPostgres abandoned = start(Map.of())) {
            query(abandoned, "SELECT lo_create(4242)");
            try (EmbeddedPostgres postgres = start(Map.of())) {
                assertThat(query(postgres, "SELECT oid FROM pg_largeobject_metadata"))
                        .isEqualTo("4242");
            }
        }
    }

    @Test
    void reportsWhereItLookedForTheBinaries() {
        assertThatThrownBy(() -> start(Map.of("CLOAKROOM_POSTGRES", folder.toString())))
                .hasMessageContaining("was not found in CLOAKROOM_POSTGRES=" + folder);
    }

    private EmbeddedPostgres start(Map<String, String> environment) throws IOException {
        Map<String, String> all = new HashMap<>(environment);
        all.put("PATH", System.getenv("PATH"));
        return EmbeddedPostgres.start(folder.resolve("it's a földer"), all);
    }

    private static String query(EmbeddedPostgres postgres, String sql) throws Exception {
        try (Connection connection =
                        DriverManager.getConnection(postgres.url(), EmbeddedPostgres.USER, postgres.password());
                ResultSet row = connection.createStatement().executeQuery(sql)) {
            row.next();
            return row.getString(1);
        }
    }
}
