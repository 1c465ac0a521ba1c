package dev.cloakroom.connectors.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the names of the files that the node leaves in a watched folder. */
class StoredSourceNamesTest {
    @Test
    void foldersInAWatchedFolder() {
        assertThat(WatchedFolder.WORK_FOLDER).isEqualTo(".cloakroom");
        assertThat(WatchedFolder.HOLDER_SUFFIX).isEqualTo(".taken");
        assertThat(WatchedFolder.REFUSED_FOLDER).isEqualTo("refused");
    }

    @Test
    void pathOfAKeptOriginal(@TempDir Path watched) throws IOException {
        Path holder = Files.createDirectories(watched.resolve(".cloakroom/key.taken"));
        Files.writeString(holder.resolve("a.csv"), "12345");

        new ReceivedFileArchive(watched, Clock.fixed(Instant.ofEpochMilli(9), ZoneOffset.UTC))
                .keepFolder(holder, new FileSnapshot(5, FileTime.fromMillis(7), null));

        assertThat(watched.resolve(".cloakroom/received/key.taken_5_7000000_9/a.csv"))
                .exists();
    }
}
