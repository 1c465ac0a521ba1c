package dev.cloakroom.staging.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;

/**
 * Keeps payloads as rows of {@code cloakroom.chunk}. A {@code bytea} value cannot be streamed, so each row holds what
 * fits in a page, and rows are transferred in batches. No connection is held between batches, however slow the sender
 * or the destination is.
 */
public final class PostgresStore implements PayloadStore {
    /** With its header and key, a row of this many bytes fills a page of 8 KiB. */
    static final int CHUNK_SIZE = 8096;

    private static final long DELETE_BATCH = 4096L * CHUNK_SIZE;

    private final Jdbi unsynced;
    private final Jdbi transactional;
    private final int batchRows;

    /**
     * Opens the store.
     *
     * @param unsynced connections whose commits need not wait for the disk. This is safe because the commit of a draft,
     *     and the deletion of a payload's record, come later in the same write-ahead log
     * @param enlisted connections in the thread's transaction
     * @param bufferSize how many bytes of a long upload are sent to the database in one batch
     */
    public PostgresStore(DataSource unsynced, DataSource enlisted, int bufferSize) {
        this.batchRows = Math.max(1, bufferSize / CHUNK_SIZE);
        this.unsynced = Jdbi.create(unsynced);
        this.transactional = Jdbi.create(enlisted);
    }

    @Override
    public String identity() {
        return "postgres";
    }

    @Override
    public Draft draft(UUID id, long offset) throws IOException {
        if (deleteFrom(id, offset) < offset && offset > 0) {
            throw PayloadException.corrupt(id, "is shorter than it was");
        }
        return new ChunkWriter(unsynced, id, offset, batchRows);
    }

    @Override
    public void enlist(UUID id, long size) throws IOException {
        // This checks the last batch on the connection that commits, which proves that none was lost.
        if (!withHandle(transactional, handle -> end(handle, id)).equals(Optional.of(size))) {
            throw lostBatch();
        }
    }

    @Override
    public InputStream open(UUID id, long offset) throws IOException {
        if (withHandle(unsynced, handle -> end(handle, id)).isEmpty()) {
            throw PayloadException.missing(id);
        }
        return new ChunkReader(unsynced, id, offset);
    }

    @Override
    public boolean holds(UUID id, long size) throws IOException {
        return withHandle(unsynced, handle -> end(handle, id)).equals(Optional.of(size));
    }

    @Override
    public void delete(List<UUID> ids) throws IOException {
        for (UUID id : ids) {
            deleteFrom(id, 0);
        }
    }

    @Override
    public Stream<UUID> ids() {
        return Stream.iterate(idAfter(new UUID(0, 0)), Optional::isPresent, id -> id.flatMap(this::idAfter))
                .map(Optional::orElseThrow);
    }

    /** Returns the end offset of the last chunk. An empty payload has one empty chunk, unlike a missing payload. */
    static Optional<Long> end(Handle handle, UUID id) {
        return handle.select(
                        "SELECT position + length(bytes) FROM cloakroom.chunk WHERE payload = ? ORDER BY position DESC LIMIT 1",
                        id)
                .mapTo(Long.class)
                .findOne();
    }

    /** Fails if the batch that ended at this offset was lost. See {@link ChunkWriter}. */
    static void requireChunkEndingAt(Handle handle, UUID id, long end) throws IOException {
        if (!handle.select("""
                        SELECT EXISTS (SELECT FROM cloakroom.chunk
                                       WHERE payload = ? AND position BETWEEN ? AND ? AND position + length(bytes) = ?)""", id, end - CHUNK_SIZE, end, end)
                .mapTo(Boolean.class)
                .one()) {
            throw lostBatch();
        }
    }

    private static IOException lostBatch() {
        return new IOException("The database restarted during the upload, and lost a part of it");
    }

    static <T> T withHandle(Jdbi jdbi, HandleCallback<T, IOException> work) throws IOException {
        try {
            return jdbi.withHandle(work);
        } catch (JdbiException e) {
            throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    /** Returns the end offset of the chunks before the deletion, or -1 if there were none. */
    private long deleteFrom(UUID id, long offset) throws IOException {
        long end = withHandle(unsynced, handle -> end(handle, id)).orElse(-1L);
        for (long position = offset; position <= end; position += DELETE_BATCH) {
            long from = position;
            withHandle(
                    unsynced,
                    handle -> handle.execute(
                            "DELETE FROM cloakroom.chunk WHERE payload = ? AND position >= ? AND position < ?",
                            id,
                            from,
                            from + DELETE_BATCH));
        }
        return end;
    }

    private Optional<UUID> idAfter(UUID id) {
        return unsynced.withHandle(handle -> handle.select(
                        "SELECT payload FROM cloakroom.chunk WHERE payload > ? ORDER BY payload LIMIT 1", id)
                .mapTo(UUID.class)
                .findOne());
    }
}
