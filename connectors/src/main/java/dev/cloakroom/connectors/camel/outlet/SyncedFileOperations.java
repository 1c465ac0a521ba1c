package dev.cloakroom.connectors.camel.outlet;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.camel.Exchange;
import org.apache.camel.component.file.FileEndpoint;
import org.apache.camel.component.file.FileOperations;
import org.apache.camel.component.file.GenericFileOperationFailedException;

/** The operations of Camel's {@code file} producer, each of which reaches stable storage before it returns. */
final class SyncedFileOperations extends FileOperations {
    private final Path root;
    private volatile boolean hasWritten;

    SyncedFileOperations(FileEndpoint endpoint) {
        super(endpoint);
        root = endpoint.getFile().toPath();
    }

    @Override
    public boolean buildDirectory(String directory, boolean absolute) {
        if (hasWritten && !Files.isDirectory(root)) {
            // If the folder's network share was unmounted, a new folder would be on the wrong disk.
            throw new GenericFileOperationFailedException("The folder no longer exists. Mount or create it");
        }
        Path folder = Path.of(directory).toAbsolutePath();
        Path existing = folder;
        while (!Files.isDirectory(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        boolean built = super.buildDirectory(directory, absolute);
        for (Path created = folder; built && !created.equals(existing); created = requireNonNull(created.getParent())) {
            syncFolderOf(created);
        }
        return built;
    }

    @Override
    public boolean storeFile(String name, Exchange exchange, long size) {
        boolean stored = super.storeFile(name, exchange, size);
        sync(Path.of(name));
        syncFolderOf(Path.of(name));
        hasWritten = true;
        return stored;
    }

    @Override
    public boolean renameFile(String from, String to) {
        boolean renamed = super.renameFile(from, to);
        if (renamed) {
            // Across file systems, Camel's rename is a copy.
            sync(Path.of(to));
            syncFolderOf(Path.of(to));
        }
        return renamed;
    }

    private static void syncFolderOf(Path file) {
        sync(requireNonNull(file.toAbsolutePath().getParent()));
    }

    private static void sync(Path path) {
        try {
            DurableFiles.sync(path);
        } catch (NoSuchFileException e) {
            // The program that reads the folder has already removed the file.
        } catch (IOException e) {
            throw new GenericFileOperationFailedException("Cannot sync " + path, e);
        }
    }
}
