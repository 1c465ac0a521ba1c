package dev.cloakroom.staging.postgres;

import dev.cloakroom.staging.Background;
import dev.cloakroom.staging.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** A draft in the postgres store. A long one fills its next batch while the database takes the last. */
final class ChunkWriter implements Store.Draft {
    private static final int SMALL = 8;

    /** Two large batches are faster, but hundreds of slow uploads cannot each have them. */
    private static final Semaphore LARGE_PAIRS = new Semaphore(4);

    private final Jdbi unsynced;
    private final UUID id;
    private ChunkBatch batch;
    private @Nullable ChunkBatch other;
    private final Background underway = new Background();
    private final int large;

    /** A large batch has so many rows. */
    ChunkWriter(Jdbi unsynced, UUID id, long offset, int large) {
        this.large = large;
        this.unsynced = unsynced;
        this.id = id;
        this.batch = new ChunkBatch(id, SMALL).from(offset);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (batch.isFull()) {
                makeRoom();
            }
            done += batch.add(bytes, offset + done, length - done);
        }
    }

    @Override
    public void finish(boolean durably) throws IOException {
        flush(durably);
    }

    @Override
    public Store.Sync checkpoint() throws IOException {
        flush(true);
        return () -> {};
    }

    @Override
    public void close() {
        underway.close();
        if (other != null) {
            other = null;
            LARGE_PAIRS.release();
        }
    }

    private void makeRoom() throws IOException {
        ChunkBatch full = batch;
        if (other == null) {
            flush(false);
            if (LARGE_PAIRS.tryAcquire()) {
                other = new ChunkBatch(id, large);
                batch = new ChunkBatch(id, large).from(full.end());
            }
            return;
        }
        underway.start(() -> send(full, false));
        batch = other.from(full.end());
        other = full;
    }

    private void flush(boolean durably) throws IOException {
        underway.await();
        send(batch, durably);
        batch.from(batch.end());
    }

    private void send(ChunkBatch rows, boolean durably) throws IOException {
        PostgresStore.use(
                unsynced,
                handle -> !durably
                        ? copy(handle, rows)
                        : handle.inTransaction(unused -> {
                            handle.execute("SET LOCAL synchronous_commit = on");
                            return copy(handle, rows);
                        }));
    }

    private long copy(Handle handle, ChunkBatch rows) throws IOException {
        if (rows.start() > 0) {
            PostgresStore.requireEnd(handle, id, rows.start());
        }
        try {
            rows.copyTo(handle.getConnection());
            return rows.end();
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
