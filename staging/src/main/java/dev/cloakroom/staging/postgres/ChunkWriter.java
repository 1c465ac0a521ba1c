package dev.cloakroom.staging.postgres;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.AsyncIoTask;
import java.io.IOException;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Writes a draft to the postgres store. For a long draft, it fills the next batch while the previous one is sent. */
final class ChunkWriter implements PayloadStore.Draft {
    private static final int SMALL_BATCH_ROWS = 8;

    /**
     * Limits how many writers have two large batches. They are faster, but hundreds of slow uploads would use too much
     * memory.
     */
    private static final Semaphore LARGE_PAIRS = new Semaphore(4);

    private final Jdbi unsynced;
    private final UUID id;
    private ChunkBatch batch;
    private @Nullable ChunkBatch spareBatch;
    private final AsyncIoTask backgroundSend = new AsyncIoTask();
    private final int largeBatchRows;

    /** {@code largeBatchRows} is the number of rows in a large batch. */
    ChunkWriter(Jdbi unsynced, UUID id, long offset, int largeBatchRows) {
        this.largeBatchRows = largeBatchRows;
        this.unsynced = unsynced;
        this.id = id;
        this.batch = new ChunkBatch(id, SMALL_BATCH_ROWS).resetTo(offset);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (batch.isFull()) {
                sendFullBatch();
            }
            done += batch.add(bytes, offset + done, length - done);
        }
    }

    @Override
    public void finish(boolean durably) throws IOException {
        flush(durably);
    }

    @Override
    public PayloadStore.Sync checkpoint() throws IOException {
        flush(true);
        return () -> {};
    }

    @Override
    public void close() {
        backgroundSend.close();
        if (spareBatch != null) {
            spareBatch = null;
            LARGE_PAIRS.release();
        }
    }

    private void sendFullBatch() throws IOException {
        ChunkBatch full = batch;
        if (spareBatch == null) {
            flush(false);
            if (LARGE_PAIRS.tryAcquire()) {
                spareBatch = new ChunkBatch(id, largeBatchRows);
                batch = new ChunkBatch(id, largeBatchRows).resetTo(full.end());
            }
            return;
        }
        backgroundSend.start(() -> send(full, false));
        batch = spareBatch.resetTo(full.end());
        spareBatch = full;
    }

    private void flush(boolean durably) throws IOException {
        backgroundSend.await();
        send(batch, durably);
        batch.resetTo(batch.end());
    }

    private void send(ChunkBatch rows, boolean durably) throws IOException {
        PostgresStore.withHandle(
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
