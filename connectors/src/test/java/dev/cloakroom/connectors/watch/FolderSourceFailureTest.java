package dev.cloakroom.connectors.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.source.PayloadRejectedException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a watched folder does with files that the inbox does not take. */
class FolderSourceFailureTest extends FolderSourceFixture {
    @Test
    void aRejectedFileIsSetAsideWithTheReason() throws Exception {
        ingest.beforeRead = payload -> {
            throw new PayloadRejectedException("too-large: The limit is 1 byte.");
        };
        drop("large", "12");
        settle();

        assertThat(setAside("too-large: The limit is 1 byte."))
                .hasFileName("large")
                .hasContent("12");
        assertThat(warnings()).contains("Inbox orders has set files aside");
        settle();
        assertThat(ingest.offered).hasSize(1);
        assertThat(in.resolve(".cloakroom")).isEmptyDirectory();
    }

    @Test
    void aFileWhoseNameIsNotUtf8IsSetAside() throws Exception {
        assumeTrue("UTF-8".equals(System.getProperty("sun.jnu.encoding")), "A node runs in a UTF-8 locale");
        Files.writeString(Path.of(URI.create(in.toUri() + "caf%E9")), "1");
        settle();

        assertThat(setAside("invalid-name: The name's bytes are not UTF-8. Rename the file."))
                .hasContent("1");
        assertThat(ingest.offered).isEmpty();
    }

    @Test
    void aFileThatChangesWhileItIsRejectedIsTriedAgain() throws Exception {
        ingest.beforeRead = payload -> {
            append(takenFile("a.xml"), "</a>");
            throw new PayloadRejectedException("map-failed: The document ends early.");
        };
        drop("a.xml", "<a>");
        settle();
        assertThat(in.resolve("refused")).doesNotExist();

        ingest.beforeRead = payload -> {};
        settle();
        assertThat(ingest.messages).containsExactly("a.xml=<a></a>");
    }

    @Test
    void aFileThatChangesWhileItIsReadIsCommittedOnlyAfterItHasSettledAgain() throws Exception {
        ingest.beforeRead = payload -> append(takenFile("a"), "2");
        drop("a", "1");
        settle();
        assertThat(ingest.messages).isEmpty();
        assertThat(warnings()).contains("changed while it was being read");

        ingest.beforeRead = payload -> {};
        settle();
        assertThat(ingest.messages).containsExactly("a=12");
    }

    @Test
    void aTemporaryFailureDelaysOnlyItsOwnFile() throws Exception {
        ingest.beforeRead = payload -> {
            if ("a".equals(payload.name())) {
                throw new ProblemException(ErrorCode.STORE_FULL, "The store is full.");
            }
        };
        Files.setLastModifiedTime(drop("a", "1"), FileTime.fromMillis(0));
        drop("b", "2");
        settle();
        assertThat(ingest.messages).containsExactly("b=2");
        assertThat(warnings()).contains("has not been received yet: The store is full.");

        ingest.beforeRead = payload -> {};
        settle();
        assertThat(ingest.messages).containsExactly("b=2", "a=1");
        assertThat(warnings()).isEmpty();
    }

    @Test
    void aFileWhoseCommitWasNotConfirmedArrivesOnceBesideItsSuccessor() throws Exception {
        commitWithoutConfirmation("a", "old");
        drop("a", "new");
        start(new FolderSourceDefinition(in, SETTLE));
        settle();

        assertThat(ingest.messages).containsExactly("a=old", "a=new");
        assertThat(names(in.resolve(".cloakroom"))).containsExactly("received");
    }

    @Test
    void aFileThatGrowsAfterAnUnconfirmedCommitBecomesASecondMessage() throws Exception {
        commitWithoutConfirmation("a", "1");
        append(takenFile("a"), "2");
        settle();
        settle();

        assertThat(ingest.messages).containsExactly("a=1", "a=12");
        assertThat(ingest.keys.values()).containsExactly("12");
    }

    private void commitWithoutConfirmation(String name, String content) throws Exception {
        ingest.afterCommit = payload -> {
            throw new ProblemException(ErrorCode.UNAVAILABLE, "The connection was lost.");
        };
        drop(name, content);
        settle();
        ingest.afterCommit = payload -> {};
    }

    /** Returns the only file that has been set aside, and checks its reason. */
    private Path setAside(String reason) throws IOException {
        List<String> names = names(in.resolve("refused"));
        assertThat(names).hasSize(2);
        assertThat(in.resolve("refused/" + names.get(0) + ".txt")).hasContent(reason);
        return DurableFiles.list(in.resolve("refused/" + names.get(0)), "*").get(0);
    }
}
