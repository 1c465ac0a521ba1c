package dev.cloakroom.connectors.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.FixedAttempt;
import dev.cloakroom.connectors.common.InMemoryDeliveredFiles;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FolderOutletTest {
    private final InMemoryDeliveredFiles files = new InMemoryDeliveredFiles();
    private TestDestinationFolder folder;
    private Path target;

    @TempDir
    Path home;

    @BeforeEach
    void createFolder() throws IOException {
        folder = new TestDestinationFolder(Files.createDirectory(home.resolve("out")));
        target = folder.root().resolve("a.txt");
    }

    /** The catalog stores this text. Changing it breaks existing installations. */
    @Test
    void theDestinationIsRecordedUnderItsStoredName() throws Exception {
        send(folder.newOutlet(IfExists.OVERWRITE, true, files), FixedAttempt.payload());

        assertThat(files.destinations()).containsExactly("folder " + TestDestinationFolder.IDENTITY);
    }

    @Test
    void aFileWhoseNameIsTakenIsDeliveredUnderAnother() throws Exception {
        Files.writeString(target, "other");
        String renamed = "a-" + FixedAttempt.MESSAGE_ID + ".txt";

        Outlet.Written result = send(folder.newOutlet(IfExists.RENAME, true, files), FixedAttempt.payload());

        assertThat(result.events())
                .containsExactly(DeliveryEvent.info(
                        "renamed", "The name was taken, so the file is delivered as \"" + renamed + "\"."));
        assertThat(target).hasContent("other");
        assertThat(target.resolveSibling(renamed)).hasContent("hello");
    }

    @Test
    void anOlderMessageDoesNotOverwriteTheFileOfANewerOne() throws Exception {
        Files.writeString(target, "newer");
        UUID newer = UUID.randomUUID();
        DeliveredFiles withNewer = new InMemoryDeliveredFiles() {
            @Override
            public Optional<DeliveredFile> findNewer(UUID message, String destination, String name) {
                return Optional.of(new DeliveredFile(newer, name, true, null, null));
            }
        };

        Outlet.Written result = send(folder.newOutlet(IfExists.OVERWRITE, true, withNewer), FixedAttempt.payload());

        assertThat(result.counts()).isEqualTo(Map.of("bytes", 0L));
        assertThat(result.events())
                .containsExactly(DeliveryEvent.info(
                        "superseded",
                        "Not written, because \"a.txt\" is already from the newer message " + newer
                                + ". It counts as delivered and then overwritten."));
        assertThat(target).hasContent("newer");
        assertThat(DurableFiles.list(folder.root(), "*")).containsExactly(target);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theStagedFileIsHandedOverOnlyIfTheOutletAllowsIt(boolean handover) throws Exception {
        Path staged = Files.writeString(home.resolve("staged"), "hello");
        Payload payload = new TestPayload(Files.readAllBytes(staged)) {
            @Override
            public Optional<Path> fileToHandOver() {
                return Optional.of(staged);
            }
        };

        Outlet.Written result = send(folder.newOutlet(IfExists.FAIL, handover, files), payload);

        assertThat(result.isHandedOver()).isEqualTo(handover);
        assertThat(Files.isSameFile(staged, target)).isEqualTo(handover);
        assertThat(target).hasContent("hello");
    }

    private Outlet.Written send(Outlet outlet, Payload payload) throws Exception {
        List<Outlet.Result> results = new ArrayList<>();
        folder.inTransaction(() -> results.add(outlet.send(FixedAttempt.attempt(), payload)));
        return (Outlet.Written) results.get(0);
    }
}
