package dev.cloakroom.server.boot;

import dev.cloakroom.engine.lifecycle.StartException;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.staging.folder.FolderPermissions;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.file.PathUtils;

/** The folder that holds a node's own files. Only one process can use it at a time. */
final class DataFolder implements AutoCloseable {
    /** The content of the file {@code format}. A release that changes the folder's layout must increase it. */
    private static final String FORMAT = "1";

    private static final String RESTORED_CATALOG = "restored-catalog";
    private static final List<String> OWN_ENTRIES = List.of("postgres", "broker", RESTORED_CATALOG, "format");

    private final Path root;
    private final FileChannel lock;

    private DataFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** Locks the folder. The operating system releases the lock when the process ends, even if it is killed. */
    static DataFolder lock(Path root) throws IOException {
        FileChannel lock;
        try {
            Path format = root.resolve("format");
            if (Files.exists(format) && !Files.readString(format).strip().equals(FORMAT)) {
                throw new ConfigException(
                        "The data folder " + root
                                + " is from a later release of Cloakroom, and has not been touched. Run that release, or restore a backup.");
            }
            DurableFiles.createFolders(root);
            FolderPermissions.makePrivate(root);
            lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new StartException(
                    "The data folder cannot be used: " + Failures.describe(e) + ". Choose another with --data.");
        }
        if (lock.tryLock() == null) {
            lock.close();
            throw new StartException("Another Cloakroom is using the data folder " + root
                    + ". Stop it, or choose another folder with --data.");
        }
        DataFolder data = new DataFolder(root, lock);
        data.readOrCreate("format", FORMAT);
        return data;
    }

    /**
     * Returns the default node name, for a configuration that sets none. The name is stored, so that a restarted node
     * need not wait for its previous instance to time out.
     */
    String nodeName() throws IOException {
        return readOrCreate("node", "node-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
    }

    /** Returns the id of the catalog that this folder was restored with, or empty if it was not restored. */
    Optional<String> restoredCatalog() throws IOException {
        Path file = root.resolve(RESTORED_CATALOG);
        return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
    }

    void markRestored(String catalogId) throws IOException {
        readOrCreate(RESTORED_CATALOG, catalogId);
    }

    /** Whether a node or a restore has ever used the folder. */
    static boolean isUsed(Path root) {
        return OWN_ENTRIES.stream().map(root::resolve).anyMatch(Files::exists);
    }

    /** Deletes what a failed restore has created. The folder must have been unused before it. */
    void clear() throws IOException {
        for (String name : OWN_ENTRIES) {
            if (Files.exists(root.resolve(name))) {
                PathUtils.delete(root.resolve(name));
            }
        }
    }

    /** Returns the file's text. A missing file is first created with the initial text. */
    private String readOrCreate(String name, String initialText) throws IOException {
        Path file = root.resolve(name);
        if (!Files.exists(file)) {
            Path temporary = Files.writeString(root.resolve(name + ".new"), initialText + "\n");
            DurableFiles.sync(temporary);
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            DurableFiles.sync(root);
        }
        return Files.readString(file).strip();
    }

    /** Returns a subfolder, which is created if needed and synced so that it survives a power cut. */
    Path folder(String name) throws IOException {
        Path folder = root.resolve(name);
        DurableFiles.createFolders(folder);
        FolderPermissions.makePrivate(folder);
        return folder;
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
