package dev.cloakroom.staging.postgres;

import static dev.cloakroom.staging.postgres.PostgresStore.CHUNK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cloakroom.staging.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** A draft in the postgres store, written by binary {@code COPY}. */
final class ChunkWriter implements Store.Draft {
    /** Large batches are faster, but hundreds of slow uploads cannot each have one. */
    private static final Semaphore LARGE_BATCHES = new Semaphore(16);

    // The binary format of COPY: a signature, flags and an empty extension; then rows of length-prefixed fields.
    private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);
    private static final int ROW_HEADER = 2 + (4 + 16) + (4 + 8) + 4;
    private static final short TRAILER = -1;

    private final Jdbi unsynced;

    private final UUID id;
    private final AtomicBoolean isLarge = new AtomicBoolean(LARGE_BATCHES.tryAcquire());
    private final ByteBuffer batch = ByteBuffer.allocate(
                    HEADER.length + (isLarge.get() ? 32 : 4) * (ROW_HEADER + CHUNK) + 2)
            .put(HEADER);
    private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK);
    private long batched;
    private long sent;

    ChunkWriter(Jdbi unsynced, UUID id, long offset) {
        this.unsynced = unsynced;
        this.id = id;
        this.batched = offset;
        this.sent = offset;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (!chunk.hasRemaining()) {
                addRow();
                if (batch.remaining() < ROW_HEADER + CHUNK) {
                    send(false);
                }
            }
            int count = Math.min(length - done, chunk.remaining());
            chunk.put(bytes, offset + done, count);
            done += count;
        }
    }

    @Override
    public void finish() throws IOException {
        addRow();
        send(false);
    }

    @Override
    public Store.Sync checkpoint() throws IOException {
        addRow();
        send(true);
        return () -> {};
    }

    @Override
    public void close() {
        if (isLarge.getAndSet(false)) {
            LARGE_BATCHES.release();
        }
    }

    private void addRow() {
        batch.putShort((short) 3);
        batch.putInt(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        batch.putInt(8).putLong(batched);
        batch.putInt(chunk.position());
        batched += chunk.position();
        batch.put(chunk.flip());
        chunk.clear();
    }

    private void send(boolean durably) throws IOException {
        batch.putShort(TRAILER);
        sent = PostgresStore.use(
                unsynced,
                handle -> !durably
                        ? copy(handle)
                        : handle.inTransaction(unused -> {
                            handle.execute("SET LOCAL synchronous_commit = on");
                            return copy(handle);
                        }));
        batch.clear().put(HEADER);
    }

    private long copy(Handle handle) throws IOException {
        if (sent > 0) {
            PostgresStore.requireEnd(handle, id, sent);
        }
        try {
            CopyIn copy = handle.getConnection()
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("COPY cloakroom.chunk (payload, position, bytes) FROM STDIN (FORMAT binary)");
            copy.writeToCopy(batch.array(), 0, batch.position());
            copy.endCopy();
            return batched;
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
