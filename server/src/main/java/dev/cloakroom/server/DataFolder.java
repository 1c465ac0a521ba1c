package dev.cloakroom.server;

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

/** The folder of a node's own files, held by one process at a time. */
final class DataFolder implements AutoCloseable {
    /** What the file {@code format} holds. A release that changes what lies here raises it. */
    private static final String FORMAT = "1";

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
            Path format = root.resolve("format");
            if (Files.exists(format) && !Files.readString(format).strip().equals(FORMAT)) {
                throw new ConfigException(
                        "The data folder " + root
                                + " is from a later release of Cloakroom, and has not been touched. Run that release, or restore a backup.");
            }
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
        DataFolder data = new DataFolder(root, lock);
        data.kept("format", FORMAT);
        return data;
    }

    /** The name of a node that is given none. It stays, so that a restart need not wait for its predecessor to be missed. */
    String nodeName() throws IOException {
        return kept("node", "node-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
    }

    /** The text of a file, which is written if it is missing. */
    private String kept(String name, String first) throws IOException {
        Path file = root.resolve(name);
        if (!Files.exists(file)) {
            Path fresh = Files.writeString(root.resolve(name + ".new"), first + "\n");
            Disk.sync(fresh);
            Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
            Disk.sync(root);
        }
        return Files.readString(file).strip();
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
