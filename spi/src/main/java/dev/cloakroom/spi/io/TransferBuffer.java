package dev.cloakroom.spi.io;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The buffer of one transfer. Large buffers are faster, but their number is limited, because hundreds of slow transfers
 * would use too much memory.
 */
public final class TransferBuffer implements AutoCloseable {
    private static final int SMALL = 64 * 1024;
    private static final int LARGE = 256 * 1024;
    private static final Semaphore LARGE_BUFFERS = new Semaphore(16);

    private final byte[] bytes;

    /** Allocates a buffer for a transfer of {@code size} bytes. The size is null if it is unknown. */
    public TransferBuffer(@Nullable Long size) {
        long maxSize = requireNonNullElse(size, Long.MAX_VALUE);
        bytes = new byte
                [maxSize > LARGE && LARGE_BUFFERS.tryAcquire() ? LARGE : (int) Math.max(1, Math.min(maxSize, SMALL))];
    }

    public byte[] bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (bytes.length == LARGE) {
            LARGE_BUFFERS.release();
        }
    }
}
