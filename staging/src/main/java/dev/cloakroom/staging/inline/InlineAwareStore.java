package dev.cloakroom.staging.inline;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.InlinePayloadDao;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;

/** Finds a store's inline payloads in the catalog, and passes every other call on to the store. */
public final class InlineAwareStore implements PayloadStore {
    private final PayloadStore store;
    private final InlinePayloadDao dao;

    public InlineAwareStore(PayloadStore store, InlinePayloadDao dao) {
        this.store = store;
        this.dao = dao;
    }

    @Override
    public String identity() throws IOException {
        return store.identity();
    }

    @Override
    public void requireResponsive() throws IOException {
        store.requireResponsive();
    }

    @Override
    public Draft draft(UUID id, long offset) throws IOException {
        return store.draft(id, offset);
    }

    @Override
    public Draft draft(UUID id, long offset, long expectedSize) throws IOException {
        return store.draft(id, offset, expectedSize);
    }

    @Override
    public void enlist(UUID id, long size) throws IOException {
        store.enlist(id, size);
    }

    @Override
    public InputStream open(UUID id, long offset) throws IOException {
        Optional<byte[]> inline = query(() -> dao.read(id));
        if (inline.isEmpty()) {
            return store.open(id, offset);
        }
        byte[] bytes = inline.get();
        int start = (int) Math.min(offset, bytes.length);
        return new ByteArrayInputStream(bytes, start, bytes.length - start);
    }

    @Override
    public boolean holds(UUID id, long size) throws IOException {
        Optional<byte[]> inline = query(() -> dao.read(id));
        return inline.isPresent() ? inline.get().length == size : store.holds(id, size);
    }

    /** An inline payload is deleted by the caller's next step, which deletes its row. */
    @Override
    public void delete(List<UUID> ids) throws IOException {
        Set<UUID> inline = query(() -> dao.filterInline(ids));
        if (inline.size() < ids.size()) {
            store.delete(ids.stream().filter(id -> !inline.contains(id)).toList());
        }
    }

    @Override
    public Optional<Path> file(UUID id) {
        return store.file(id).filter(path -> dao.filterInline(List.of(id)).isEmpty());
    }

    /** Omits inline payloads, which cannot exist without their record. */
    @Override
    public Stream<UUID> ids() throws IOException {
        return store.ids();
    }

    private static <T> T query(Supplier<T> query) throws IOException {
        try {
            return query.get();
        } catch (JdbiException e) {
            throw new IOException(Failures.describe(e), e);
        }
    }
}
