package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/**
 * A store whose reads have a timeout. After one timeout every call fails at once, until {@link #identity} gets an
 * answer. The owner must therefore call that method regularly.
 *
 * <p>Writes and deletions that have begun have no timeout, because they take longer as a payload grows. Also, a write
 * that took effect after a timeout could damage a draft that has been resumed since.
 */
public final class TimeLimitedStore implements PayloadStore {
    private final PayloadStore store;
    private final TimeLimiter limiter;

    public TimeLimitedStore(PayloadStore store, TimeLimiter limiter) {
        this.store = store;
        this.limiter = limiter;
    }

    @Override
    public String identity() throws IOException {
        return limiter.probe(store::identity);
    }

    @Override
    public void requireResponsive() throws IOException {
        limiter.requireResponsive();
    }

    @Override
    public Draft draft(UUID id, long offset) throws IOException {
        requireResponsive();
        return store.draft(id, offset);
    }

    @Override
    public Draft draft(UUID id, long offset, long expectedSize) throws IOException {
        requireResponsive();
        return store.draft(id, offset, expectedSize);
    }

    @Override
    public void enlist(UUID id, long size) throws IOException {
        requireResponsive();
        store.enlist(id, size);
    }

    @Override
    public InputStream open(UUID id, long offset) throws IOException {
        return new TimeLimitedInputStream(limiter.call(() -> store.open(id, offset)), limiter);
    }

    @Override
    public boolean holds(UUID id, long size) throws IOException {
        return limiter.call(() -> store.holds(id, size));
    }

    @Override
    public void delete(List<UUID> ids) throws IOException {
        requireResponsive();
        store.delete(ids);
    }

    @Override
    public Optional<Path> file(UUID id) {
        return store.file(id);
    }

    @Override
    public Stream<UUID> ids() throws IOException {
        return limiter.call(store::ids);
    }

    /** Verifies a large payload that is a file, which is faster than reading it as a stream. Returns false, without reading, for any other. */
    public boolean verifyLargeFile(UUID id, long size, String crc32c, IOConsumer<Long> listener) throws IOException {
        Optional<Path> file = store.file(id).filter(path -> size >= ParallelFileVerifier.MIN_SIZE);
        if (file.isPresent()) {
            ParallelFileVerifier.verify(id, file.get(), size, crc32c, limiter, listener);
        }
        return file.isPresent();
    }
}
