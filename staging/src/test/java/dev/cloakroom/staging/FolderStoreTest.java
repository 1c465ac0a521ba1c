package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.staging.folder.FolderStoreDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends BuiltInStoreContract {
    @TempDir
    Path root;

    private final TestStoreContext context = new TestStoreContext();

    @AfterEach
    void close() {
        context.close();
    }

    @Override
    protected PayloadStore newStore() throws IOException {
        return new FolderStoreDefinition(root, 4_096).open(context, true);
    }

    @Override
    void damage(UUID id) throws IOException {
        byte[] bytes = Files.readAllBytes(root.resolve(id.toString()));
        bytes[0] ^= 1;
        Files.write(root.resolve(id.toString()), bytes);
    }

    @Test
    void createsAMissingFolderForItsOwnerOnly() throws IOException {
        Path fresh = root.resolve("srv/staging");

        new FolderStoreDefinition(fresh).open(context, true);

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(fresh)))
                .isEqualTo("rwx------");
    }

    @Test
    void keepsThePermissionsOfAnExistingFolder() throws IOException {
        Path existing = Files.createDirectory(root.resolve("existing"));
        Files.setPosixFilePermissions(existing, PosixFilePermissions.fromString("rwxr-x---"));

        new FolderStoreDefinition(existing).open(context, true);

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(existing)))
                .isEqualTo("rwxr-x---");
    }

    @Test
    void doesNotTakeAnEmptyFolderForAStoreThatHoldsPayloads() throws IOException {
        Path empty = Files.createDirectory(root.resolve("empty"));
        StoreDefinition definition = new FolderStoreDefinition(empty);

        assertThatThrownBy(() -> definition.open(context, false)).isInstanceOf(NoSuchFileException.class);
        assertThat(empty).isEmptyDirectory();
        assertThat(definition.adviceIfMissing()).isEqualTo(empty + " has no .cloakroom folder. Mount it");
    }

    @Test
    void doesNotReportALostMountAsAMissingPayload() throws IOException {
        PayloadStore store = newStore();
        PathUtils.cleanDirectory(root);

        assertThatThrownBy(() -> store.open(UUID.randomUUID(), 0))
                .isNotInstanceOf(PayloadException.class)
                .hasMessageContaining("Is it mounted?");
        assertThatThrownBy(() -> store.delete(List.of(UUID.randomUUID()))).isInstanceOf(IOException.class);
    }
}
