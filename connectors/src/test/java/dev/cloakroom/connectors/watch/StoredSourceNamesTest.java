package dev.cloakroom.connectors.watch;

import dev.cloakroom.routes.receive.TusConcatenation;
import dev.cloakroom.connectors.camel.source.OriginalRemover;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.connectors.watch.FileSettleTracker.FileSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the keys that are stored in the catalog, and the names of the files that the node leaves at a source. */
class StoredSourceNamesTest {
    private static final UUID ID = UUID.fromString("00000000-0000-7000-8000-000000000001");

    @Test
    void keys() {
        assertThat(WatchedFolder.KEY_PREFIX).isEqualTo("watch\n");
        assertThat(TusConcatenation.keyOf(List.of(ID))).isEqualTo("concat\nedbb36d1-a4b8-3f32-b6e8-816696382152");
    }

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

        new KeptOriginals(watched, Clock.fixed(Instant.ofEpochMilli(9), ZoneOffset.UTC))
                .keepFolder(holder, new FileSnapshot(5, FileTime.fromMillis(7), null));

        assertThat(watched.resolve(".cloakroom/received/key.taken_5_7000000_9/a.csv"))
                .exists();
    }

    @Test
    void temporaryNameOfAFetchedFile() {
        assertThat(OriginalRemover.removalOf("cloakroom-00000000-0000-7000-8000-000000000001.fetched"))
                .hasValue(ID);
    }
}
