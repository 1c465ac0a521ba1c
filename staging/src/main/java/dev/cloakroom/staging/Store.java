package dev.cloakroom.staging;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A place for payloads' bytes, by id. It keeps no other record and checks no checksum: {@link Staging} does both.
 * Implementations are thread-safe, and use memory that does not grow with a payload.
 */
public interface Store {

    /** Tells this place from any other, across restarts. Fails if the place cannot be reached. */
    String identity() throws IOException;

    /** Fails at once if the place is known to have stopped answering. It does not ask the place. */
    default void requireResponsive() throws IOException {}

    /**
     * Starts writing a draft at 0, or at an offset at which it was synced, and drops whatever lay beyond. The caller has
     * put the id on record, is its only writer, and later calls {@link #delete}.
     *
     * @throws PayloadException if the bytes before the offset are not all there
     */
    Draft draft(UUID id, long offset) throws IOException;

    /** The same, for a store that plans by the draft's final size. That is 0, or too small, if it is not yet known. */
    default Draft draft(UUID id, long offset, long expectedSize) throws IOException {
        return draft(id, offset);
    }

    /**
     * Has a finished draft join the thread's transaction: if that commits, the payload is whole and on stable
     * storage. If it rolls back, the draft stays.
     */
    void enlist(UUID id, long size) throws IOException;

    /**
     * Reads a payload, or a finished draft, from an offset to its end.
     *
     * @throws PayloadException if the store is there and the payload is not; never if the store is out of reach
     */
    InputStream open(UUID id, long offset) throws IOException;

    /** Whether it holds exactly {@code size} bytes under the id, as far as it can tell without reading them. */
    boolean holds(UUID id, long size) throws IOException;

    /** Removes all that it holds under the ids, drafts or payloads, so that a power cut brings none back. Repeatable. */
    void delete(List<UUID> ids) throws IOException;

    /** Where a payload is a file of this machine, which could be linked to. */
    default Optional<Path> file(UUID id) {
        return Optional.empty();
    }

    /** The ids under which it holds anything. The caller closes the stream. */
    Stream<UUID> ids() throws IOException;

    /** Bytes on their way in. One thread writes them, outside any transaction. */
    interface Draft extends Closeable {
        void write(byte[] bytes, int offset, int length) throws IOException;

        /**
         * Ends the writing, and does all that takes longer as a payload grows.
         *
         * @param durably whether the draft must survive a power cut even without a commit
         */
        void finish(boolean durably) throws IOException;

        /**
         * Returns what makes all that has been written so far survive a power cut. Another thread can run that while the
         * writing goes on, which it can unless there was nothing new. By calling this, the caller promises never to resume
         * the draft before its previous checkpoint.
         */
        Sync checkpoint() throws IOException;

        /** Frees handles and buffers, and deletes nothing. */
        @Override
        void close() throws IOException;
    }

    /** The slow part of a checkpoint. */
    interface Sync {
        void run() throws IOException;
    }
}
