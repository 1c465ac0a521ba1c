package dev.cloakroom.staging.postgres;

import static dev.cloakroom.staging.postgres.PostgresStore.CHUNK_SIZE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Reads a payload from the postgres store, one batch of chunks at a time. The stream ends early at a missing chunk. */
final class ChunkReader extends InputStream {
    private static final int BATCH = 64 * CHUNK_SIZE;

    private final Jdbi jdbi;
    private final UUID id;
    private final Deque<ByteBuffer> chunks = new ArrayDeque<>();
    private long fetched;

    ChunkReader(Jdbi jdbi, UUID id, long offset) {
        this.jdbi = jdbi;
        this.id = id;
        this.fetched = offset;
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? Byte.toUnsignedInt(chunks.getFirst().get()) : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int done = 0;
        while (done < length && hasMore()) {
            int count = Math.min(length - done, chunks.getFirst().remaining());
            chunks.getFirst().get(into, offset + done, count);
            done += count;
        }
        return done == 0 && length > 0 ? -1 : done;
    }

    private boolean hasMore() throws IOException {
        chunks.removeIf(chunk -> !chunk.hasRemaining());
        if (chunks.isEmpty()) {
            fetch();
        }
        return !chunks.isEmpty();
    }

    private void fetch() throws IOException {
        List<Map.Entry<Long, byte[]>> rows = PostgresStore.withHandle(
                jdbi,
                handle -> handle.select(
                                "SELECT position, bytes FROM cloakroom.chunk WHERE payload = ? AND position > ? AND position < ? ORDER BY position",
                                id,
                                fetched - CHUNK_SIZE,
                                fetched + BATCH)
                        .map((row, context) -> Map.entry(row.getLong(1), row.getBytes(2)))
                        .list());
        for (Map.Entry<Long, byte[]> row : rows) {
            long skip = fetched - row.getKey();
            if (skip >= 0 && skip < row.getValue().length) {
                chunks.add(ByteBuffer.wrap(row.getValue()).position((int) skip));
                fetched = row.getKey() + row.getValue().length;
            }
        }
    }
}
