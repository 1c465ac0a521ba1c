package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A watched folder whose background tasks the test runs by hand. */
abstract class FolderSourceFixture {
    static final Duration SETTLE = Duration.ofSeconds(30);

    final TestIngest ingest = new TestIngest();
    TestSourceContext context;
    Closeable source;
    Path in;

    @TempDir
    Path home;

    @BeforeEach
    void startWithDefaults() {
        in = home.resolve("in");
        start(new FolderSourceDefinition(in, SETTLE));
    }

    /** Starts a source that shares only the folder and the inbox with the earlier one, as after a crash. */
    void start(FolderSourceDefinition definition) {
        context = new TestSourceContext();
        source = definition.start(ingest, context, context.ticker());
    }

    /** Runs the tasks before and after the settle time. */
    void settle() throws Exception {
        context.runTasks();
        context.advance(SETTLE);
        context.runTasks();
    }

    Path drop(String name, String content) throws IOException {
        return Files.writeString(in.resolve(name), content);
    }

    /** Returns a file in the node's own subfolder of the watched folder. */
    Path takenFile(String name) throws IOException {
        try (Stream<Path> files = Files.walk(in.resolve(".cloakroom"))) {
            return files.filter(file -> file.endsWith(name)).findFirst().orElseThrow();
        }
    }

    String warnings() {
        return String.join("\n", context.raisedWarnings().values());
    }

    static void append(Path file, String content) throws IOException {
        Files.writeString(file, content, StandardOpenOption.APPEND);
    }

    static List<String> names(Path folder) throws IOException {
        return DurableFiles.list(folder, "*").stream()
                .map(file -> file.getFileName().toString())
                .sorted()
                .toList();
    }
}
