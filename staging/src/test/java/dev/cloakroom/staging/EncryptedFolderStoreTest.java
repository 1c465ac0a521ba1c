package dev.cloakroom.staging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.SpoolFile;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.EncryptionDao;
import dev.cloakroom.staging.encryption.EncryptedStore;
import dev.cloakroom.staging.encryption.KeyFile;
import dev.cloakroom.staging.encryption.StoreKeys;
import dev.cloakroom.staging.folder.FolderStoreDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptedFolderStoreTest extends EncryptedStoreContract {
    @TempDir
    Path root;

    private final TestStoreContext context = new TestStoreContext();

    @AfterEach
    void close() {
        context.close();
    }

    @Override
    PayloadStore newPlainStore() throws IOException {
        return new FolderStoreDefinition(root).open(context, true);
    }

    @Test
    void aRotationKeepsOldPayloadsReadableAndAFileWithoutTheirKeyIsNotAdopted() throws Exception {
        StoreKeys keys = new StoreKeys("store", keyFile(), "test", rig.catalog.encryption());
        PayloadStore running = new EncryptedStore(newPlainStore(), keys, rig.catalog.encryption());
        UUID old = write(new byte[5], 5);
        String primary = KeyFile.rotate(keyFile()).primaryId();

        // Another node has used the new key before this one has read the file again.
        assertThat(read(running, write(new byte[7], 7), 0)).hasSize(7);
        assertThat(keys.file().primaryId()).isEqualTo(primary);
        Files.delete(keyFile());
        KeyFile.create(keyFile());
        assertThatThrownBy(keys::refresh).hasMessageContaining("does not have that key");
        assertThat(read(running, old, 0)).hasSize(5);
    }

    @Test
    void anotherKeyUnderTheSameIdIsRefused() throws Exception {
        write(new byte[5], 5);
        String id = KeyFile.read(keyFile()).primaryId();
        Path other = keyFolder.resolve("other.json");
        String otherId = KeyFile.create(other).primaryId();
        Files.writeString(other, Files.readString(other).replace(otherId, id));

        assertThatThrownBy(() -> new StoreKeys("store", other, "test", rig.catalog.encryption()))
                .hasMessageContaining("a different key under that id");
    }

    @Test
    void aKeyFileIsPrivateIsNeverReplacedAndIsNeverQuoted() throws IOException {
        String text = Files.readString(keyFile());

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(keyFile())))
                .isEqualTo("rw-------");
        assertThatThrownBy(() -> KeyFile.create(keyFile())).hasMessageContaining("was not changed");
        assertThat(keyFile()).hasContent(text);
        Files.writeString(keyFile(), text.replace("}]}", ""));
        assertThatThrownBy(() -> KeyFile.read(keyFile()))
                .hasMessageContaining("is not a key file")
                .hasMessageNotContaining("value")
                .hasNoCause();
    }

    @Test
    void aSpoolFileHasNoPlaintextOnTheDisk() throws IOException {
        byte[] bytes = "plaintext".repeat(20_000).getBytes(UTF_8);
        try (SpoolFile spool = new SpoolFile(root)) {
            spool.write(bytes, 0, 7);
            spool.write(bytes, 7, bytes.length - 7);

            for (int offset : new int[] {0, 1, 16, 70_001, bytes.length}) {
                assertThat(spool.openAt(offset).readAllBytes())
                        .isEqualTo(Arrays.copyOfRange(bytes, offset, bytes.length));
            }
            Path descriptors = Path.of("/proc/self/fd");
            assumeTrue(Files.isDirectory(descriptors), "An unlinked file can be read only through /proc");
            Path file = DurableFiles.list(descriptors, "*").stream()
                    .filter(link -> Files.isRegularFile(link)
                            && Uncheck.get(() -> Files.readSymbolicLink(link)).startsWith(root))
                    .findFirst()
                    .orElseThrow();
            assertThat(Files.readString(file, ISO_8859_1)).hasSize(bytes.length).doesNotContain("plaintext");
        }
    }

    @Test
    void nodesNeedTheSameKeysAndUseANewKeyOnlyWhenAllHaveIt() throws Exception {
        EncryptionDao dao = rig.catalog.encryption();
        Path copy = keyFolder.resolve("copy.json");
        Stream.of("first", "second").forEach(node -> rig.catalog.nodes().join(node, node));
        try {
            StoreKeys first = new StoreKeys("shared", keyFile(), "first", dao);
            KeyFile.create(copy);
            assertThatThrownBy(() -> new StoreKeys("shared", copy, "second", dao))
                    .hasMessageContaining("Node first encrypts store shared");

            Files.copy(keyFile(), copy, StandardCopyOption.REPLACE_EXISTING);
            StoreKeys second = new StoreKeys("shared", copy, "second", dao);
            String rotated = KeyFile.rotate(keyFile()).primaryId();
            // As after an outage of the database.
            rig.server.execute("UPDATE cloakroom.node SET seen_at = now() - INTERVAL '1 minute' WHERE name = 'second'");
            first.refresh();
            assertThat(first.primary()).isEqualTo(second.primary()).doesNotStartWith(rotated);

            Files.copy(keyFile(), copy, StandardCopyOption.REPLACE_EXISTING);
            second.refresh();
            first.refresh();
            assertThat(first.primary()).isEqualTo(second.primary()).startsWith(rotated);
        } finally {
            Stream.of("first", "second").forEach(rig.catalog.nodes()::leave);
        }
    }
}
