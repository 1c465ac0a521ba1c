package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.store.AtomicFolder;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreContext;
import dev.cloakroom.spi.store.StoreDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The settings of a store that keeps each payload as a file.
 *
 * @param path an absolute path
 * @param bufferSize how many bytes are collected for one write, or 0 for no buffer
 */
public record FolderStoreDefinition(Path path, int bufferSize) implements StoreDefinition {
    static final int DEFAULT_BUFFER_SIZE = 0;

    public FolderStoreDefinition(Path path) {
        this(path, DEFAULT_BUFFER_SIZE);
    }

    @Override
    public PayloadStore open(StoreContext context, boolean create) throws IOException {
        AtomicFolder folder = context.folder(path);
        if (create) {
            if (Files.notExists(path.resolve(RelativePath.WORK_FOLDER))) {
                requireMounted(context.name());
            }
            if (Files.notExists(path)) {
                DurableFiles.createFolders(path);
                FolderPermissions.makePrivate(path);
            }
            folder.create();
        }
        return new FolderStore(folder, bufferSize);
    }

    @Override
    public Optional<String> location() {
        return Optional.of(path.toString());
    }

    @Override
    public Optional<Path> folder() {
        return Optional.of(path);
    }

    @Override
    public String adviceIfMissing() {
        return path + " has no " + RelativePath.WORK_FOLDER + " folder. Mount it";
    }

    private void requireMounted(String store) throws IOException {
        Optional<Path> mountPoint = MountTable.SYSTEM.missingMountOf(path);
        if (mountPoint.isPresent()) {
            throw new ConfigException("Store " + store + " is in " + path + ", but nothing is mounted at "
                    + mountPoint.get() + ", which /etc/fstab lists. Mount it, or remove that line.");
        }
    }
}
