package dev.cloakroom.staging.postgres;

import static dev.cloakroom.staging.postgres.PostgresStore.CHUNK_SIZE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Consecutive rows of one payload, in the binary format of {@code COPY}. It has at least one row, which may be empty.
 */
final class ChunkBatch {
    // A signature, flags and an empty extension; then rows of length-prefixed fields.
    private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);
    private static final int ROW_HEADER = 2 + (4 + 16) + (4 + 8) + 4;
    private static final short TRAILER = -1;

    private final UUID id;
    private final ByteBuffer buffer;
    private long start;
    private long end;
    private int inRow;

    ChunkBatch(UUID id, int rows) {
        this.id = id;
        this.buffer = ByteBuffer.allocate(HEADER.length + rows * (ROW_HEADER + CHUNK_SIZE) + Short.BYTES);
    }

    /** Clears the batch, and starts it at this position in the payload. */
    ChunkBatch resetTo(long position) {
        start = position;
        end = position;
        buffer.clear().put(HEADER);
        beginRow();
        return this;
    }

    long start() {
        return start;
    }

    long end() {
        return end;
    }

    boolean isFull() {
        return buffer.remaining() == Short.BYTES;
    }

    /** Adds as many bytes as fit in one row, and returns their number. The batch must not be full. */
    int add(byte[] bytes, int offset, int length) {
        if (inRow == CHUNK_SIZE) {
            beginRow();
        }
        int count = Math.min(length, CHUNK_SIZE - inRow);
        buffer.put(bytes, offset, count);
        inRow += count;
        end += count;
        buffer.putInt(buffer.position() - inRow - Integer.BYTES, inRow);
        return count;
    }

    void copyTo(Connection connection) throws SQLException {
        CopyIn copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY cloakroom.chunk (payload, position, bytes) FROM STDIN (FORMAT binary)");
        copy.writeToCopy(buffer.putShort(TRAILER).array(), 0, buffer.position());
        copy.endCopy();
    }

    private void beginRow() {
        inRow = 0;
        buffer.putShort((short) 3);
        buffer.putInt(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        buffer.putInt(8).putLong(end);
        buffer.putInt(inRow);
    }
}
