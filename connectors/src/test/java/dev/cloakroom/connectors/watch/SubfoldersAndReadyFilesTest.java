package dev.cloakroom.connectors.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.spi.source.FetchedPayload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SubfoldersAndReadyFilesTest extends FolderSourceFixture {
    @Test
    void aSubfolderBecomesThePropertyPath() throws Exception {
        watch(true, null);
        Files.createDirectories(in.resolve("north/refused"));
        Files.createDirectories(in.resolve(".hidden"));
        Files.createSymbolicLink(in.resolve("loop"), in);
        drop("north/refused/a", "1");
        drop("a", "2");
        drop(".hidden/a", "3");

        settle();
        settle();

        assertThat(ingest.messages).containsExactlyInAnyOrder("a=1", "a=2");
        assertThat(ingest.offered)
                .extracting(FetchedPayload::properties)
                .containsExactlyInAnyOrder(Map.of(), Map.of("path", "north/refused"));
    }

    @Test
    void aFileThatWasTakenBeforeACrashKeepsItsPathAndLosesItsReadyFile() throws Exception {
        Files.writeString(
                Files.createDirectories(in.resolve(".cloakroom/1.taken/north")).resolve("a"), "1");
        Files.createDirectories(in.resolve(".cloakroom/2.taken/empty/too"));
        Files.createFile(Files.createDirectory(in.resolve("north")).resolve("a.done"));
        watch(true, "{name}.done");

        settle();

        assertThat(ingest.offered).extracting(FetchedPayload::properties).containsExactly(Map.of("path", "north"));
        assertThat(in.resolve("north")).isEmptyDirectory();
        assertThat(names(in.resolve(".cloakroom"))).containsExactly("received");
    }

    @Test
    void aFileWaitsForItsReadyFileWhichIsThenDeleted() throws Exception {
        watch(false, "{stem}.done");
        drop("a.csv", "1");
        drop("a.xml", "2");
        drop("b.csv", "3");
        settle();
        assertThat(ingest.messages).isEmpty();

        drop("A.DONE", "");
        settle();

        assertThat(ingest.messages).containsExactlyInAnyOrder("a.csv=1", "a.xml=2");
        assertThat(names(in)).containsExactly(".cloakroom", "b.csv");
    }

    @Test
    void aReadyFileShortensTheSettleTimeUnlessItIsOlderThanItsFile() throws Exception {
        watch(false, "{name}.done");
        Path stale = drop("a.done", "");
        await().until(() -> ReadyFiles.changedAt(drop("a", "1")).compareTo(ReadyFiles.changedAt(stale)) > 0);
        drop("b", "2");
        drop("b.done", "");

        context.runTasks();
        context.advance(Duration.ofSeconds(1));
        context.runTasks();

        assertThat(ingest.messages).containsExactly("b=2");
    }

    private void watch(boolean isRecursive, String readyFile) {
        start(new FolderSourceDefinition(
                in,
                SETTLE,
                Duration.ofDays(1),
                FolderSourceDefinition.DEFAULT_INCLUDE,
                FolderSourceDefinition.DEFAULT_EXCLUDE,
                isRecursive,
                readyFile == null ? null : new ReadyFile(readyFile)));
    }
}
