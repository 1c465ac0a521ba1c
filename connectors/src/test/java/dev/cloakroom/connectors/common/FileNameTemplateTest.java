package dev.cloakroom.connectors.common;

import static dev.cloakroom.connectors.common.FixedAttempt.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileNameTemplateTest {
    private static final UUID ID = UUID.fromString("019b5c1e-0000-7000-8000-000000000001");

    @ParameterizedTest
    @CsvSource({
        "{name}, {id}$1.txt, acme, {id}$1.txt",
        "{date}/{inbox}/{stem}.done{ext}, a.tar.gz, acme, 2026-12-25/orders/a.tar.done.gz",
        "{stem}-x{ext}, .profile, acme, .profile-x",
        "{sender}/{name}, a, ../../etc, .._.._etc/a",
        "{sender}/{name}, a, .., _../a",
        "{sender}/{name}, a, .Cloakroom, _.Cloakroom/a",
        "{sender}/{name}, a, , _/a"
    })
    void fillsInValuesThatCannotLeaveTheFolder(String pattern, String name, String sender, String path)
            throws DeliveryException {
        assertThat(new FileNameTemplate(pattern, ZoneOffset.UTC).pathFor(message(name, sender)))
                .hasToString(path);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/{name}", "../{name}", "{date}/", "{nmae}", "{name", ".cloakroom/{name}"})
    void rejectsAnInvalidPattern(String pattern) {
        assertThatThrownBy(() -> new FileNameTemplate(pattern, ZoneOffset.UTC))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void rejectsANameThatThePatternMakesTooLong() {
        assertThatThrownBy(
                        () -> new FileNameTemplate("x{name}", ZoneOffset.UTC).pathFor(message("a".repeat(255), null)))
                .hasMessageContaining("256 bytes");
    }

    @Test
    void shortensARenamedFileAtACharacterBoundary() {
        assertThat(FileNameTemplate.withId(RelativePath.of("d", "a.txt"), ID)).hasToString("d/a-" + ID + ".txt");
        assertThat(FileNameTemplate.withId(RelativePath.of("😀".repeat(62) + ".txt"), ID))
                .hasToString("😀".repeat(53) + "-" + ID + ".txt");
        assertThat(FileNameTemplate.withId(RelativePath.of("a." + "b".repeat(253)), ID)
                        .toString())
                .hasSize(255)
                .startsWith("a-" + ID + ".b");
    }

    @ParameterizedTest
    @CsvSource({
        "path, a/b, out/a/b/n",
        "archive, a/b/n, out/a/b/n",
        "archive, n, out/n",
        "other, a, out/n",
        "archive, /../.cloakroom/./n, out/_../_.cloakroom/n"
    })
    void folderRepeatsTheSubfoldersWithoutLeavingTheOutlet(String key, String path, String expected) throws Exception {
        Map<String, String> properties = key.equals("archive") ? Map.of(key, "a.zip", "path", path) : Map.of(key, path);
        UUID id = UUID.randomUUID();
        MessageMetadata message = new MessageMetadata(
                id,
                "in",
                "n",
                null,
                0,
                null,
                "00000000",
                "text/plain",
                properties,
                id,
                Instant.EPOCH,
                null,
                null,
                null);

        assertThat(new FileNameTemplate("out/{folder}/{name}", ZoneOffset.UTC).pathFor(message))
                .hasToString(expected);
    }
}
