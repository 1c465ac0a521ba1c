package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.IOConsumer;

/**
 * Verifies a payload's file on two threads, without copying it to the heap. It does not map the file, because an I/O error in a
 * mapped file can crash the JVM.
 */
final class ParallelFileVerifier {
    /** For a smaller file, the threads and the buffers cost more than they save. */
    static final long MIN_SIZE = 8 << 20;

    private static final int THREADS = 2;

    /** What one thread reads within the time limit. */
    private static final int SLICE_SIZE = 2 << 20;

    /** This fits in a processor's cache. */
    private static final int BUFFER_SIZE = 256 * 1024;

    /** Each worker thread has one, because only a garbage collection frees a direct buffer. */
    private static final ThreadLocal<ByteBuffer> BUFFER =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(BUFFER_SIZE));

    private final UUID id;
    private final FileChannel file;
    private final TimeLimiter limiter;

    private ParallelFileVerifier(UUID id, FileChannel file, TimeLimiter limiter) {
        this.id = id;
        this.file = file;
        this.limiter = limiter;
    }

    private record Slice(int length, int crc32c) {}

    /** The listener gets the number of bytes that have been read, and can end the work by throwing. */
    static void verify(UUID id, Path path, long size, String crc32c, TimeLimiter limiter, IOConsumer<Long> listener)
            throws IOException {
        FileChannel file = limiter.call(() -> FileChannel.open(path));
        try {
            int actual = new ParallelFileVerifier(id, file, limiter).checksum(size, listener);
            if (limiter.call(file::size) > size) {
                throw PayloadException.corrupt(id, "is longer than it was");
            }
            if (actual != HexFormat.fromHexDigits(crc32c)) {
                throw PayloadException.corrupt(id, "fails its checksum");
            }
        } finally {
            TimeLimiter.closeInBackground(file);
        }
    }

    private int checksum(long size, IOConsumer<Long> listener) throws IOException {

        int crc32c = 0;
        for (long position = 0; position < size; ) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("The read was interrupted");
            }
            limiter.requireResponsive();
            List<CompletableFuture<Slice>> running = new ArrayList<>();
            for (int thread = 0; thread < THREADS; thread++) {
                long start = position;
                int length = (int) Math.min(SLICE_SIZE, size - start);
                running.add(TimeLimiter.start(() -> read(start, length)));
                position += length;
            }
            for (CompletableFuture<Slice> reading : running) {
                Slice slice = limiter.await(reading);
                crc32c = Crc32cMath.concatenate(crc32c, slice.crc32c(), slice.length());
            }
            listener.accept(position);
        }
        return crc32c;
    }

    private Slice read(long start, int length) throws IOException {
        ByteBuffer buffer = BUFFER.get();
        CRC32C crc32c = new CRC32C();
        for (int done = 0; done < length; done += buffer.limit()) {
            if (file.read(buffer.clear().limit(Math.min(BUFFER_SIZE, length - done)), start + done) < 0) {
                throw PayloadException.corrupt(id, "is shorter than it was");
            }
            crc32c.update(buffer.flip());
        }
        return new Slice(length, (int) crc32c.getValue());
    }
}
