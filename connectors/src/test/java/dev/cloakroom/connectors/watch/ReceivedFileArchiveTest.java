package dev.cloakroom.connectors.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What happens to a watched file after it has been received. */
class ReceivedFileArchiveTest extends FolderSourceFixture {
    /** The source cannot see this writer, whose descriptor has a name outside the folder. */
    @Test
    void whatAnInvisibleWriterAddsLaterIsNotLost() throws Exception {
        Path outside = home.resolve("outside");
        try (OutputStream writer = Files.newOutputStream(outside)) {
            writer.write("123".getBytes(UTF_8));
            Files.createLink(in.resolve("late"), outside);
            Files.delete(outside);
            settle();
            assertThat(ingest.messages).containsExactly("late=123");
            assertThat(names(in)).containsExactly(".cloakroom");
            assertThat(names(in.resolve(".cloakroom"))).containsExactly("received");
            writer.write("4567".getBytes(UTF_8));
        }
        for (int round = 0; round < 3; round++) {
            settle();
        }

        assertThat(ingest.messages).containsExactly("late=123", "late=1234567");
    }

    @Test
    void anOriginalThatIsOnlyTouchedMakesNoSecondMessage() throws Exception {
        drop("a", "1");
        settle();
        Files.setLastModifiedTime(takenFile("a"), FileTime.fromMillis(0));
        settle();
        settle();

        assertThat(ingest.offered).hasSize(2);
        assertThat(ingest.messages).containsExactly("a=1");
    }

    @Test
    void anOriginalAndItsKeyAreDeletedAfterKeepOriginals() throws Exception {
        drop("a", "1");
        settle();
        context.advance(Duration.ofHours(24).minusMillis(1));
        context.runTasks();
        assertThat(takenFile("a")).hasContent("1");
        assertThat(ingest.keys).hasSize(1);

        context.advance(Duration.ofMillis(1));
        context.runTasks();
        context.runTasks();
        assertThat(names(in.resolve(".cloakroom"))).containsExactly("received");
        assertThat(in.resolve(".cloakroom/received")).isEmptyDirectory();
        assertThat(ingest.keys).isEmpty();
    }

    @Test
    void anOriginalIsKeptLongerWhileAWriterHasItOpen() throws Exception {
        drop("a", "1");
        settle();
        Path original = takenFile("a");
        OutputStream writer = Files.newOutputStream(original, StandardOpenOption.APPEND);
        try (writer) {
            context.advance(Duration.ofDays(2));
            context.runTasks();
            assertThat(original).exists();
        }
        context.runTasks();
        assertThat(original).doesNotExist();
    }
}
