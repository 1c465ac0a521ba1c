package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.TransactionalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends StoreContract {
    @TempDir
    Path root;

    @Override
    PayloadStore newStore() throws IOException {
        TransactionalFolder folder = new TransactionalFolder(root, rig.coordinator);
        folder.ensureIdentity();
        return new FolderStore(folder, 4_096);
    }

    @Override
    void damage(UUID id) throws IOException {
        byte[] bytes = Files.readAllBytes(root.resolve(id.toString()));
        bytes[0] ^= 1;
        Files.write(root.resolve(id.toString()), bytes);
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
