package dev.cloakroom.staging;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A place for payloads' bytes, by id. It keeps no other record and checks no checksum: {@link Staging} does both.
 * Implementations are thread-safe, and use memory that does not grow with a payload.
 */
public interface Store {

    /** Tells this place from any other, across restarts. Fails if the place cannot be reached. */
    String identity() throws IOException;

    /** Starts writing under an id that is new. The caller has put it on record, and later calls {@link #delete}. */
    Draft draft(UUID id) throws IOException;

    /**
     * Reads a committed payload from an offset to its end.
     *
     * @throws PayloadException if the store is there and the payload is not; never if the store is out of reach
     */
    InputStream open(UUID id, long offset) throws IOException;

    /** Whether it holds exactly {@code size} bytes under the id, as far as it can tell without reading them. */
    boolean holds(UUID id, long size) throws IOException;

    /** Removes all that it holds under the id, draft or payload, so that a power cut brings none back. Repeatable. */
    void delete(UUID id) throws IOException;

    /** The ids under which it holds anything. The caller closes the stream. */
    Stream<UUID> ids() throws IOException;

    /** Bytes on their way in. One thread writes them, outside any transaction. */
    interface Draft extends Closeable {
        void write(byte[] bytes, int offset, int length) throws IOException;

        /** Ends the writing, and does all that takes longer as a payload grows. */
        void finish() throws IOException;

        /** Joins the thread's transaction: if that commits, the payload is whole and on stable storage. */
        void enlist() throws IOException;

        /** Frees handles and buffers, and deletes nothing. */
        @Override
        void close() throws IOException;
    }
}
