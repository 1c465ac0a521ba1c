package dev.cloakroom.staging;

import dev.cloakroom.staging.folder.Disk;
import dev.cloakroom.xa.TimeLimiter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** A file system that must not fill up, and what running transfers have been promised of it. */
public final class Volume {
    /** The metrics and the console do not wait longer for the figures of a disk. */
    private static final Duration REPORT_LIMIT = Duration.ofSeconds(2);

    private final Path folder;
    private final Object device;
    private final TimeLimiter limiter;
    private long promised;

    public Volume(Path folder, Object device) {
        this.folder = folder;
        this.device = device;
        this.limiter = new TimeLimiter("The disk of " + folder, REPORT_LIMIT);
    }

    boolean has(Path other) throws IOException {
        return Disk.device(other).equals(device);
    }

    long free() throws IOException {
        long free = folder.toFile().getUsableSpace();
        // It says the same of a folder that is gone.
        return free > 0 ? free : Files.getFileStore(folder).getUsableSpace();
    }

    record Extent(long size, long free) {}

    /** Empty if the folder is gone, or does not answer. */
    Optional<Extent> sizeAndFree() {
        try {
            return limiter.probe(this::measure);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Blocks that are reserved for others are no part of the size, as {@code df} reckons. */
    private Optional<Extent> measure() {
        File disk = folder.toFile();
        long free = disk.getUsableSpace();
        long size = disk.getTotalSpace() - disk.getFreeSpace() + free;
        return size > 0 ? Optional.of(new Extent(size, free)) : Optional.empty();
    }

    /** One transfer's part of it. Bytes that are written leave the promise, since the file system then counts them. */
    final class Promise implements AutoCloseable {
        private long left;

        /** Raises it to at least {@code least} bytes, and {@code most} if there is room. Returns it, or -1. */
        long raise(long least, long most, long leavingFree) throws IOException {
            long free = free();
            synchronized (Volume.this) {
                long room = free - leavingFree - (promised - left);
                if (room < least) {
                    return -1;
                }
                set(room >= most ? most : least);
                return left;
            }
        }

        void wrote(long count) {
            synchronized (Volume.this) {
                set(Math.max(0, left - count));
            }
        }

        @Override
        public void close() {
            wrote(Long.MAX_VALUE);
        }

        private void set(long bytes) {
            promised += bytes - left;
            left = bytes;
        }
    }
}
