package dev.cloakroom.server.sftp;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Puts a file's writes in order, because some clients send several at once, and they overtake each other. */
final class WriteSequencer implements AutoCloseable {
    private static final int MAX_BYTES_PER_FILE = 8 << 20;

    /** What a waiting write costs besides its bytes. */
    private static final int OVERHEAD = 128;

    /** The bytes that all files together may keep waiting. */
    private static final SharedBudget MEMORY = new SharedBudget(24 << 20);

    private final NavigableMap<Long, byte[]> waiting = new TreeMap<>();
    private final String token;
    private final Sink sink;
    private long position;
    private int reserved;

    /** Takes the bytes in order. */
    interface Sink {
        void write(byte[] bytes, int offset, int length) throws IOException;
    }

    WriteSequencer(String token, Sink sink, long position) {
        this.token = token;
        this.sink = sink;
        this.position = position;
    }

    void write(long at, byte[] bytes, int offset, int length) throws IOException {
        if (at < position || waiting.containsKey(at)) {
            throw overlap();
        }
        if (at > position) {
            if (reserved + length > MAX_BYTES_PER_FILE) {
                throw new ProblemException(
                        ErrorCode.BAD_REQUEST, "The file's blocks arrive too far out of order. Send it as one stream.");
            }
            if (!MEMORY.tryAcquire(token, length + OVERHEAD)) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE,
                        "The node holds too many blocks that have arrived out of order. Try again with fewer files at once.");
            }
            reserved += length + OVERHEAD;
            waiting.put(at, Arrays.copyOfRange(bytes, offset, offset + length));
            return;
        }
        sink.write(bytes, offset, length);
        position += length;
        while (!waiting.isEmpty() && waiting.firstKey() <= position) {
            if (waiting.firstKey() < position) {
                throw overlap();
            }
            byte[] next = requireNonNull(waiting.pollFirstEntry()).getValue();
            release(next.length + OVERHEAD);
            sink.write(next, 0, next.length);
            position += next.length;
        }
    }

    boolean hasGap() {
        return !waiting.isEmpty();
    }

    @Override
    public void close() {
        waiting.clear();
        release(reserved);
    }

    private void release(int bytes) {
        reserved -= bytes;
        MEMORY.release(token, bytes);
    }

    private static ProblemException overlap() {
        return new ProblemException(
                ErrorCode.BAD_REQUEST, "A part of the file was written twice. Send the file again, from start to end.");
    }
}
