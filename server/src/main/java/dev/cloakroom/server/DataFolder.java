package dev.cloakroom.server;

import static java.util.Objects.requireNonNullElse;

import com.sun.security.auth.module.UnixSystem;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.staging.folder.Disk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The folder of a node's own files, held by one process at a time. */
final class DataFolder implements AutoCloseable {
    private static final int STICKY = 0b1_000_000_000;

    private final Path root;
    private final FileChannel lock;

    private DataFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** The operating system ends the lock with the process, so a killed node leaves none. */
    static DataFolder lock(Path root) throws IOException {
        FileChannel lock;
        try {
            Disk.createFolders(root);
            makePrivate(root);
            lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new StartException(
                    "The data folder cannot be used: " + Faults.describe(e) + ". Choose another with --data.");
        }
        if (lock.tryLock() == null) {
            lock.close();
            throw new StartException("Another Cloakroom is using the data folder " + root
                    + ". Stop it, or choose another folder with --data.");
        }
        return new DataFolder(root, lock);
    }

    /** The node's name. It never changes, because recovery settles only the transactions that bear it. */
    String nodeName(@Nullable String configured) throws IOException {
        Path file = root.resolve("node");
        if (!Files.exists(file)) {
            String name =
                    requireNonNullElse(configured, "node-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
            Path fresh = Files.writeString(root.resolve("node.new"), name + "\n");
            Disk.sync(fresh);
            Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
            Disk.sync(root);
        }
        String kept = Files.readString(file).strip();
        if (configured != null && !configured.equals(kept)) {
            throw new ConfigException("The data folder " + root + " belongs to the node " + kept
                    + ", whose transactions no other name can recover. Set node to that, or leave it out.");
        }
        return kept;
    }

    /** A subfolder, which survives a power cut from now on. */
    Path folder(String name) throws IOException {
        Path folder = root.resolve(name);
        Disk.createFolders(folder);
        makePrivate(folder);
        return folder;
    }

    /** A folder that is another's, as a container's volume may be, or everybody's, stays as its owner has set it. */
    static void makePrivate(Path folder) throws IOException {
        if (new UnixSystem().getUid() == (int) Files.getAttribute(folder, "unix:uid")
                && ((int) Files.getAttribute(folder, "unix:mode") & STICKY) == 0) {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
