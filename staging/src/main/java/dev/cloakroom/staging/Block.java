package dev.cloakroom.staging;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The buffer of one transfer. Large ones are faster, but hundreds of slow transfers cannot each have one. */
public final class Block implements AutoCloseable {
    private static final int SMALL = 64 * 1024;
    private static final int LARGE = 256 * 1024;
    private static final Semaphore LARGE_ONES = new Semaphore(16);

    private final byte[] bytes;

    /** For a transfer of this many bytes, if that is known. */
    public Block(@Nullable Long size) {
        long most = requireNonNullElse(size, Long.MAX_VALUE);
        bytes = new byte[most > LARGE && LARGE_ONES.tryAcquire() ? LARGE : (int) Math.max(1, Math.min(most, SMALL))];
    }

    public byte[] bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (bytes.length == LARGE) {
            LARGE_ONES.release();
        }
    }
}
