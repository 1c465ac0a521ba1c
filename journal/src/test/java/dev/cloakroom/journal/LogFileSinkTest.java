package dev.cloakroom.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

class LogFileSinkTest {
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");

    @TempDir
    Path home;

    @Test
    void aWriteRepeatedAfterACrashDoesNotDuplicateLines() throws IOException {
        files(0).write(List.of(event("h", "p", "one", 0)), "1");
        files(0).write(List.of(event("h", "p", "two", 0)), "2");
        Files.writeString(home.resolve("logs/h/p.log"), "half a li", StandardOpenOption.APPEND);
        files(1).write(List.of(event("h", "p", "two", 0), event("h", "p", "three", 1)), "2");

        assertThat(texts("h/archive/p.2026-12-25.log")).containsExactly("one", "two");
        assertThat(texts("h/p.log")).containsExactly("three");
    }

    @Test
    void archivesIdleFilesAndSplitsMissedEventsByDay() throws IOException {
        files(0).write(List.of(event("h", "quiet", "only", 0)), "1");
        files(3).write(List.of(), "2");
        assertThat(home.resolve("logs/h/quiet.log")).doesNotExist();
        files(3).write(List.of(event("h", "p", "first", 1), event("h", "p", "second", 2)), "2");

        assertThat(texts("h/archive/quiet.2026-12-25.log")).containsExactly("only");
        assertThat(texts("h/archive/p.2026-12-26.log")).containsExactly("first");
        assertThat(texts("h/archive/p.2026-12-27.log")).containsExactly("second");
    }

    @Test
    void namesCannotEscapeTheFolderAndTextCannotForgeALine() throws IOException {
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

    @Test
    void anUnwritableFileBlocksNoOtherFileAndLosesNoLine() throws IOException {
        Path obstacle = Files.createDirectories(home.resolve("logs/h/broken.log"));
        files(0).write(List.of(event("h", "broken", "one", 0), event("h", "healthy", "a", 0)), "1");
        files(0).write(List.of(event("h", "broken", "two", 0)), "2");
        // The same round again, as after a crash.
        files(0).write(List.of(event("h", "broken", "two", 0), event("h", "healthy", "b", 0)), "2");
        LogFileSink nextDay = files(1);
        nextDay.write(List.of(event("h", "broken", "three", 1), event("h", "broken", "late", 0)), "3");
        assertThat(texts("h/archive/healthy.2026-12-25.log")).containsExactly("a", "b");
        assertThatThrownBy(nextDay::requireNoBacklog).hasMessageContaining("h/broken.log");

        Files.delete(obstacle);
        nextDay.write(List.of(), "4");
        nextDay.write(List.of(event("h", "broken", "four", 1)), "4");

        assertThat(texts("h/archive/broken.2026-12-25.log")).containsExactly("one", "two", "late");
        assertThat(texts("h/broken.log")).containsExactly("three", "four");
        assertThat(home.resolve("logs/.cloakroom.backlog")).isEmptyDirectory();
        nextDay.requireNoBacklog();
    }

    @Test
    void aFailedArchiveBlocksNoOtherFileAndDoesNotMixDays() throws IOException {
        files(0).write(List.of(event("broken", "p", "one", 0), event("healthy", "p", "a", 0)), "1");
        Path obstacle = Files.createFile(home.resolve("logs/broken/archive"));
        files(1).write(List.of(event("broken", "p", "two", 1), event("healthy", "p", "b", 1)), "2");
        assertThat(texts("healthy/p.log")).containsExactly("b");

        Files.delete(obstacle);
        files(2).write(List.of(event("broken", "p", "three", 2)), "3");

        assertThat(texts("broken/archive/p.2026-12-25.log")).containsExactly("one");
        assertThat(texts("broken/archive/p.2026-12-26.log")).containsExactly("two");
        assertThat(texts("broken/p.log")).containsExactly("three");
    }

    private LogFileSink files(int day) {
        return new LogFileSink(home.resolve("logs"), Clock.fixed(NOON.plus(Duration.ofDays(day)), ZoneOffset.UTC));
    }

    private List<String> texts(String file) throws IOException {
        return Files.readAllLines(home.resolve("logs").resolve(file)).stream()
                .map(line -> line.replaceFirst(".*? \\| ", ""))
                .toList();
    }

    static Event event(String host, String process, String text, int day) {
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
