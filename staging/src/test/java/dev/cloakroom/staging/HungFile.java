package dev.cloakroom.staging;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Replaces a file with a named pipe. Opening that blocks and cannot be interrupted, as on a hung network mount. */
final class HungFile implements AutoCloseable {
    private final Path file;
    private final Path original;
    private final Path pipe;

    HungFile(Path file) throws IOException, InterruptedException {
        this.file = file;
        this.original = file.resolveSibling("original");
        this.pipe = file.resolveSibling("pipe");
        if (new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor() != 0) {
            throw new IOException("mkfifo failed");
        }
        Files.createLink(original, file);
        Files.move(Files.createLink(file.resolveSibling("new"), pipe), file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Restores the file. Threads that are blocked on the pipe then read an empty file. */
    @Override
    public void close() throws IOException {
        Files.move(original, file, StandardCopyOption.ATOMIC_MOVE);
        new RandomAccessFile(pipe.toFile(), "rw").close();
        Files.delete(pipe);
    }
}
