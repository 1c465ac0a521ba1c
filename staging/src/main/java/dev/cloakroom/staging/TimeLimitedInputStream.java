package dev.cloakroom.staging;

import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A stream with a time limit on each read. A worker thread reads one block ahead into a private buffer, so that a read
 * that ends after the timeout cannot write into the caller's buffer.
 */
final class TimeLimitedInputStream extends InputStream {
    private static final int MIN_BLOCK_SIZE = 16 * 1024;
    private static final int MAX_BLOCK_SIZE = 256 * 1024;

    private final InputStream source;
    private final TimeLimiter limiter;
    private final AtomicBoolean closed = new AtomicBoolean();
    private byte[] buffer = new byte[MIN_BLOCK_SIZE];

    /** The unread bytes. The buffer is empty only at the end of the source. */
    private volatile CompletableFuture<ByteBuffer> block;

    TimeLimitedInputStream(InputStream source, TimeLimiter limiter) {
        this.source = source;
        this.limiter = limiter;
        this.block = readAhead();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        if (closed.get()) {
            throw new IOException("The stream is closed");
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("The read was interrupted");
        }
        if (length == 0) {
            return 0;
        }
        ByteBuffer unread = limiter.await(block);
        if (!unread.hasRemaining()) {
            return -1;
        }
        int count = Math.min(length, unread.remaining());
        unread.get(into, offset, count);
        if (!unread.hasRemaining()) {
            int wanted = Math.min(length, MAX_BLOCK_SIZE);
            if (wanted > buffer.length) {
                buffer = new byte[wanted];
            }
            block = readAhead();
        }
        return count;
    }

    /** The source is closed once the running read has ended. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            var unused = block.whenComplete((unread, failure) -> TimeLimiter.closeInBackground(source));
        }
    }

    private CompletableFuture<ByteBuffer> readAhead() {
        return TimeLimiter.start(() -> {
            int count;
            do {
                count = source.read(buffer);
            } while (count == 0);
            return ByteBuffer.wrap(buffer, 0, Math.max(count, 0));
        });
    }
}
