package dev.cloakroom.connectors.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;

/** Which files a watched folder takes, and when. */
class FolderSourceTest extends FolderSourceFixture {
    @Test
    void theSourceCreatesItsFolderAndPollsAtLeastTwiceInTheSettleTime() {
        assertThat(in).isDirectory();
        assertThat(context.pauses)
                .isEqualTo(Map.of(
                        "files in " + in,
                        Duration.ofSeconds(1),
                        "kept and ignored files in " + in,
                        Duration.ofSeconds(1)));

        start(new FolderSourceDefinition(in, Duration.ofMillis(50)));
        assertThat(context.pauses).containsEntry("files in " + in, Duration.ofMillis(26));
    }

    @Test
    void aFolderThatCannotBeCreatedIsWatchedOnceItExists() throws Exception {
        Path obstacle = Files.createFile(home.resolve("mount"));
        in = obstacle.resolve("in");
        start(new FolderSourceDefinition(in, SETTLE));
        assertThatIOException().isThrownBy(context::runTasks);

        Files.delete(obstacle);
        Files.createDirectories(in);
        drop("a", "1");
        settle();
        assertThat(ingest.messages).containsExactly("a=1");
    }

    @Test
    void aFileIsTakenOnlyOnceItHasStoppedChangingWhateverItsTimeSays() throws Exception {
        Path file = drop("a.csv", "");
        for (int line = 0; line < 4; line++) {
            append(file, String.valueOf(line));
            Files.setLastModifiedTime(file, FileTime.fromMillis(0));
            context.runTasks();
            context.advance(SETTLE.minusNanos(1));
            context.runTasks();
        }
        assertThat(ingest.offered).isEmpty();

        context.advance(Duration.ofNanos(1));
        context.runTasks();
        assertThat(ingest.messages).containsExactly("a.csv=0123");
        assertThat(ingest.offered).singleElement().satisfies(payload -> {
            assertThat(payload.length()).isEqualTo(4);
            assertThat(payload.key()).matches("[0-9a-f-]{36}\\.taken").isEqualTo(payload.identity());
        });
    }

    @Test
    void onlyRegularFilesThatMatchThePatternsAreTaken() throws Exception {
        start(new FolderSourceDefinition(
                in, SETTLE, Duration.ZERO, List.of(new Glob("*.csv")), FolderSourceDefinition.DEFAULT_EXCLUDE));
        drop("EMPTY.CSV", "");
        drop("other.txt", "");
        drop(".hidden.csv", "");
        Files.createDirectory(in.resolve("folder.csv"));
        Files.createSymbolicLink(in.resolve("link.csv"), Files.createFile(home.resolve("secret")));
        settle();

        assertThat(ingest.messages).containsExactly("EMPTY.CSV=");
        assertThat(names(in)).containsExactly(".cloakroom", ".hidden.csv", "folder.csv", "link.csv", "other.txt");
        assertThat(warnings()).contains("link.csv");
    }

    @Test
    void theOldestFileIsTakenFirst() throws Exception {
        Files.setLastModifiedTime(drop("a", "new"), FileTime.fromMillis(2_000));
        Files.setLastModifiedTime(drop("b", "old"), FileTime.fromMillis(1_000));
        settle();

        assertThat(ingest.messages).containsExactly("b=old", "a=new");
    }

    @Test
    void aFileIsLeftWhileItsWriterHasItOpen() throws Exception {
        try (OutputStream writer = Files.newOutputStream(in.resolve("paused"))) {
            writer.write("123".getBytes(UTF_8));
            settle();
            assertThat(warnings()).contains("paused", "open for writing");
            writer.write("4567".getBytes(UTF_8));
        }
        settle();

        assertThat(ingest.messages).containsExactly("paused=1234567");
        assertThat(names(in)).containsExactly(".cloakroom");
        assertThat(names(in.resolve(".cloakroom"))).containsExactly("received");
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aFileInASubfolderRaisesAWarningUntilItIsRemoved() throws Exception {
        Files.createDirectories(in.resolve("2026/12"));
        drop("2026/12/astray.csv", "");
        settle();
        assertThat(warnings()).contains("Inbox orders ignores", "astray.csv", "subfolders only with recursive");
        assertThat(ingest.offered).isEmpty();

        PathUtils.deleteDirectory(in.resolve("2026"));
        context.runTasks();
        assertThat(warnings()).isEmpty();
    }

    @Test
    void closingWaitsForTheCurrentFileAndTakesNoOther() throws Exception {
        Files.setLastModifiedTime(drop("a", "1"), FileTime.fromMillis(0));
        drop("b", "2");
        FutureTask<List<String>> close = new FutureTask<>(() -> {
            source.close();
            return List.copyOf(ingest.messages);
        });
        Thread closer = new Thread(close);
        ingest.beforeRead = payload -> {
            closer.start();
            await().until(() -> closer.getState() == Thread.State.BLOCKED || close.isDone());
        };
        settle();

        assertThat(close.get()).containsExactly("a=1");
        settle();
        assertThat(ingest.messages).containsExactly("a=1");
        assertThat(in.resolve("b")).exists();
    }

    @Test
    void closingClearsTheWarningsForGood() throws Exception {
        Files.createDirectories(in.resolve("refused/id"));
        drop("refused/id/large", "");
        Files.createDirectory(in.resolve("sub"));
        drop("sub/astray", "");
        drop("waiting", "");
        ingest.beforeRead = payload -> {
            throw new ProblemException(ErrorCode.STORE_FULL, "The store is full.");
        };
        settle();
        assertThat(context.raisedWarnings()).hasSize(3);

        source.close();
        settle();
        assertThat(context.raisedWarnings()).isEmpty();
    }
}
