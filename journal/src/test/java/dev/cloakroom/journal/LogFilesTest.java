package dev.cloakroom.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogFilesTest {
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");

    @TempDir
    Path home;

    @Test
    void aRoundThatIsRepeatedAfterACrashDoublesNoLine() throws IOException {
        files(0).write(List.of(event("h", "p", "one", 0)), "1");
        files(0).write(List.of(event("h", "p", "two", 0)), "2");
        Files.writeString(home.resolve("logs/h/p.log"), "half a li", StandardOpenOption.APPEND);
        files(1).write(List.of(event("h", "p", "two", 0), event("h", "p", "three", 1)), "2");

        assertThat(texts("h/archive/p.2026-12-25.log")).containsExactly("one", "two");
        assertThat(texts("h/p.log")).containsExactly("three");
    }

    @Test
    void aQuietFileIsArchivedTooAndDowntimeIsCaughtUpDayByDay() throws IOException {
        files(0).write(List.of(event("h", "quiet", "only", 0)), "1");
        files(3).write(List.of(), "2");
        assertThat(home.resolve("logs/h/quiet.log")).doesNotExist();
        files(3).write(List.of(event("h", "p", "first", 1), event("h", "p", "second", 2)), "2");

        assertThat(texts("h/archive/quiet.2026-12-25.log")).containsExactly("only");
        assertThat(texts("h/archive/p.2026-12-26.log")).containsExactly("first");
        assertThat(texts("h/archive/p.2026-12-27.log")).containsExactly("second");
    }

    @Test
    void noNameLeavesTheFolderAndNoTextForgesALine() throws IOException {
        List<String> names = List.of(
                "..",
                ".",
                "../../x",
                "/etc/x",
                "a\\b",
                ".cloakroom",
                "a\nb",
                "archive",
                "$1",
                "報".repeat(255),
                "報".repeat(254));
        String forgery = "x\r\n2026-12-25T12:00:00.000Z INFO h p t | forged\u2028\u0085\u001b[2J";
        files(0).write(names.stream().map(name -> event(name, name, forgery, 0)).toList(), "1");
        files(1).write(List.of(), "2");

        try (Stream<Path> tree = Files.walk(home)) {
            assertThat(tree.filter(path -> path.toString().endsWith(".log")))
                    .hasSameSizeAs(names)
                    .allSatisfy(file -> {
                        assertThat(home.resolve("logs").relativize(file).toString())
                                .matches("[^./][^/]*/archive/[^./][^/]*");
                        assertThat(Files.readString(file)).matches("[^\\p{Cc}\u2028]*\n");
                    });
        }
    }

    private LogFiles files(int day) {
        return new LogFiles(home.resolve("logs"), Clock.fixed(NOON.plus(Duration.ofDays(day)), ZoneOffset.UTC));
    }

    private List<String> texts(String file) throws IOException {
        return Files.readAllLines(home.resolve("logs").resolve(file)).stream()
                .map(line -> line.replaceFirst(".*? \\| ", ""))
                .toList();
    }

    private static Event event(String host, String process, String text, int day) {
        return new Event(
                "1-1",
                NOON.plus(Duration.ofDays(day)),
                host,
                "info",
                host,
                process,
                null,
                null,
                process,
                null,
                null,
                text,
                null,
                null,
                Map.of(host, 1L));
    }
}
