package dev.cloakroom.staging.postgres;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.AsyncIoTask;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/**
 * Writes a draft to the postgres store. For a long draft, it fills one batch while two others are sent on two connections,
 * because one connection keeps only one of the server's processors busy.
 *
 * <p>A crash of PostgreSQL can lose the latest batches. So before a batch is written, the same connection checks that
 * the batches that it follows exist. If the last batch survives, then so have all the others.
 */
final class ChunkWriter implements PayloadStore.Draft {
    private static final int SMALL_BATCH_ROWS = 8;
    private static final int SENDERS = 2;

    /** Limits how many writers have large batches. They are faster, but hundreds of slow uploads would use too much memory. */
    private static final Semaphore LARGE_WRITERS = new Semaphore(3);

    private final Jdbi unsynced;
    private final UUID id;
    private final int largeBatchRows;
    private ChunkBatch batch;

    /** In the order of their next use. It is empty until the writer has large batches. */
    private final Deque<BackgroundSender> senders = new ArrayDeque<>();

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
        if (!senders.isEmpty()) {
            senders.forEach(sender -> sender.task.close());
            senders.clear();
            LARGE_WRITERS.release();
        }
    }

    private void sendFullBatch() throws IOException {
        long end = batch.end();
        if (!senders.isEmpty()) {
            senders.addLast(senders.removeFirst());
            batch = senders.getLast().exchange(batch).resetTo(end);
            return;
        }
        flush(false);
        if (LARGE_WRITERS.tryAcquire()) {
            for (int i = 0; i < SENDERS; i++) {
                senders.add(new BackgroundSender(end));
            }
            batch = new ChunkBatch(id, largeBatchRows).resetTo(end);
        }
    }

    private void flush(boolean durably) throws IOException {
        Set<Long> earlierEnds = new HashSet<>(Set.of(batch.start()));
        for (BackgroundSender sender : senders) {
            sender.task.await();
            earlierEnds.add(sender.lastEnd);
            sender.lastEnd = batch.end();
        }
        PostgresStore.withHandle(
                unsynced,
                handle -> !durably
                        ? copy(handle, batch, earlierEnds)
                        : handle.inTransaction(unused -> {
                            handle.execute("SET LOCAL synchronous_commit = on");
                            return copy(handle, batch, earlierEnds);
                        }));
        batch.resetTo(batch.end());
    }

    private long copy(Handle handle, ChunkBatch rows, Set<Long> earlierEnds) throws IOException {
        for (long end : earlierEnds) {
            if (end > 0) {
                PostgresStore.requireChunkEndingAt(handle, id, end);
            }
        }
        try {
            rows.copyTo(handle.getConnection());
            return rows.end();
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Sends one batch at a time on another thread. */
    private final class BackgroundSender {
        private final AsyncIoTask task = new AsyncIoTask();
        private ChunkBatch sent = new ChunkBatch(id, largeBatchRows);

        /** The end of the batch that this sender's next one follows. */
        private long lastEnd;

        BackgroundSender(long lastEnd) {
            this.lastEnd = lastEnd;
        }

        /** Starts sending a batch when the previous one has been sent, and returns that one to be filled again. */
        ChunkBatch exchange(ChunkBatch full) throws IOException {
            Set<Long> earlierEnds = Set.of(lastEnd);
            task.start(() -> PostgresStore.withHandle(unsynced, handle -> copy(handle, full, earlierEnds)));
            ChunkBatch free = sent;
            sent = full;
            lastEnd = full.end();
            return free;
        }
    }
}
