package dev.cloakroom.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
    @TempDir
    Path data;

    private Path file;

    @BeforeEach
    void create() throws IOException {
        file = data.resolve("cloakroom.conf");
        update();
    }

    @Test
    void replacesOtherSettingsEvenAfterAnInterruptedUpdate() throws IOException {
        String expected = Files.readString(file);
        Files.writeString(file, "fsync = off\n");
        Files.writeString(data.resolve("cloakroom.conf.new"), "fsy");

        update();

        assertThat(file).content().contains("fsync = on").isEqualTo(expected);
        assertThat(data.toFile().list()).containsExactly("cloakroom.conf");
    }

    @Test
    void keepsTheOldSettingsIfTheNewOnesCannotBeWritten() throws IOException {
        Files.writeString(file, "max_connections = 50\n");
        preventWrites();

        assertThatThrownBy(this::update).isInstanceOf(IOException.class);
        assertThat(file).hasContent("max_connections = 50");
    }

    @Test
    void writesNothingIfOnlyCommentsDiffer() throws IOException {
        String earlier = "# From an earlier release.\n" + Files.readString(file);
        Files.writeString(file, earlier);
        preventWrites();

        update();

        assertThat(file).hasContent(earlier);
    }

    /** Stands in for a full disk. File permissions would not stop root. */
    private void preventWrites() throws IOException {
        Files.createDirectories(data.resolve("cloakroom.conf.new/occupied"));
    }

    private void update() throws IOException {
        SettingsFile.update(data, new ProcessRunner(data, data, List.of()));
    }
}
