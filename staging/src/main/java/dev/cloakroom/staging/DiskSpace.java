package dev.cloakroom.staging;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.xa.TimeLimiter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Tracks the free space of a file system, and how much of it running transfers have reserved. */
public final class DiskSpace {
    /** How long the metrics and the console wait for a disk's size and free space. */
    private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(2);

    private final Path folder;
    private final Object device;
    private final TimeLimiter limiter;
    private long totalReserved;

    public DiskSpace(Path folder, Object device) {
        this.folder = folder;
        this.device = device;
        this.limiter = new TimeLimiter("The disk of " + folder, REPORT_TIMEOUT);
    }

    boolean contains(Path other) throws IOException {
        return DurableFiles.device(other).equals(device);
    }

    long freeBytes() throws IOException {
        long free = folder.toFile().getUsableSpace();
        // File also returns 0 for a missing folder. FileStore throws an exception in that case.
        return free > 0 ? free : Files.getFileStore(folder).getUsableSpace();
    }

    record SizeAndFree(long size, long free) {}

    /** Returns empty if the folder is missing or unresponsive. */
    Optional<SizeAndFree> sizeAndFree() {
        try {
            return limiter.probe(this::measure);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The size excludes blocks that are reserved for other users, as the percentage in {@code df} does. */
    private Optional<SizeAndFree> measure() {
        File disk = folder.toFile();
        long free = disk.getUsableSpace();
        long size = disk.getTotalSpace() - disk.getFreeSpace() + free;
        return size > 0 ? Optional.of(new SizeAndFree(size, free)) : Optional.empty();
    }

    /**
     * The space that one transfer has reserved. It shrinks as bytes are written, since the file system counts those.
     */
    final class DiskReservation implements AutoCloseable {
        private long remaining;

        /**
         * Sets the reservation to {@code max} bytes if there is enough space, or else to {@code min}. Returns its new
         * size, or -1 if even {@code min} does not fit.
         */
        long reserve(long min, long max, long minFree) throws IOException {
            long free = freeBytes();
            synchronized (DiskSpace.this) {
                long available = free - minFree - (totalReserved - remaining);
                if (available < min) {
                    return -1;
                }
                set(available >= max ? max : min);
                return remaining;
            }
        }

        void recordWritten(long count) {
            synchronized (DiskSpace.this) {
                set(Math.max(0, remaining - count));
            }
        }

        @Override
        public void close() {
            recordWritten(Long.MAX_VALUE);
        }

        private void set(long bytes) {
            totalReserved += bytes - remaining;
            remaining = bytes;
        }
    }
}
