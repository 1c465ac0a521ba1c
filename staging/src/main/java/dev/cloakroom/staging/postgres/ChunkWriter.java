package dev.cloakroom.staging.postgres;

import dev.cloakroom.staging.Background;
import dev.cloakroom.staging.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.Uncheck;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** A draft in the postgres store. A long one fills its next batch while the database takes the last. */
final class ChunkWriter implements Store.Draft {
    private static final int SMALL = 8;
    private static final int LARGE = 128;

    /** Two large batches are faster, but hundreds of slow uploads cannot each have them. */
    private static final Semaphore LARGE_PAIRS = new Semaphore(4);

    private final Jdbi unsynced;
    private final UUID id;
    private ChunkBatch batch;
    private @Nullable ChunkBatch other;
    private CompletableFuture<Void> underway = CompletableFuture.completedFuture(null);

    ChunkWriter(Jdbi unsynced, UUID id, long offset) {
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
    public void finish() throws IOException {
        flush(false);
    }

    @Override
    public Store.Sync checkpoint() throws IOException {
        flush(true);
        return () -> {};
    }

    /** It waits, or rows could arrive after the draft has been deleted. */
    @Override
    public void close() {
        underway.exceptionally(failure -> null).join();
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
                other = new ChunkBatch(id, LARGE);
                batch = new ChunkBatch(id, LARGE).from(full.end());
            }
            return;
        }
        awaitUnderway();
        batch = other.from(full.end());
        other = full;
        underway = CompletableFuture.runAsync(() -> Uncheck.run(() -> send(full, false)), Background.THREADS);
    }

    private void flush(boolean durably) throws IOException {
        awaitUnderway();
        send(batch, durably);
        batch.from(batch.end());
    }

    private void awaitUnderway() throws IOException {
        try {
            underway.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof UncheckedIOException failure ? failure.getCause() : new IOException(e);
        }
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
