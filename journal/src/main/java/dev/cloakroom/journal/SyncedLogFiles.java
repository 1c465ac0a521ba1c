package dev.cloakroom.journal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** File operations whose effects are on stable storage when they return. */
final class SyncedLogFiles {
    private SyncedLogFiles() {}

    /** Creates the file if it is missing, checks that it can be written, and returns its length. */
    static long prepare(Path file) throws IOException {
        if (!Files.exists(file)) {
            createFolders(parent(file));
            Files.createFile(file);
            sync(parent(file));
        }
        // Opening a named pipe would block.
        if (!Files.isRegularFile(file)) {
            throw new FileSystemException(file.toString(), null, "Not a regular file");
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.APPEND)) {
            return channel.size();
        }
    }

    static void append(Path file, InputStream bytes) throws IOException {
        try (OutputStream output = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
            bytes.transferTo(output);
        }
        sync(file);
    }

    /** Truncates the file. Does nothing if it is known to be missing, or is not longer than {@code length}. */
    static void truncate(Path file, long length) throws IOException {
        if (!Files.notExists(file) && Files.size(file) > length && Files.isRegularFile(file)) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(length).force(true);
            }
        }
    }

    /** Fails if the target exists. */
    static void move(Path file, Path target) throws IOException {
        createFolders(parent(target));
        Files.move(file, target);
        sync(parent(target));
        sync(parent(file));
    }

    static void replace(Path file, String text) throws IOException {
        Path fresh = Files.writeString(file.resolveSibling(file.getFileName() + ".new"), text);
        sync(fresh);
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        sync(parent(file));
    }

    static void createFolders(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            createFolders(parent(folder));
            sync(parent(Files.createDirectory(folder)));
        }
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private static Path parent(Path path) {
        return requireNonNull(path.getParent());
    }
}
