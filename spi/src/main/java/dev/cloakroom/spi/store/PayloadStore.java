package dev.cloakroom.spi.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Stores the bytes of payloads by id. A store keeps no other records and verifies no checksums: the node does
 * both. Implementations must be thread-safe, and their memory use must not grow with the size of a payload.
 */
public interface PayloadStore {

    /**
     * Returns an id that is unique to this store's location, and survives restarts. Fails if the store is unreachable.
     */
    String identity() throws IOException;

    /** Fails at once if the store is known to be unresponsive. It does not contact the store. */
    default void requireResponsive() throws IOException {}

    /**
     * Starts writing a draft at offset 0, or at the offset of a checkpoint, and discards any bytes after the offset.
     * The caller has recorded the id in the catalog, is its only writer, and later calls {@link #delete}.
     *
     * @throws PayloadException if any bytes before the offset are missing
     */
    Draft draft(UUID id, long offset) throws IOException;

    /**
     * Like {@link #draft(UUID, long)}, for a store that needs the draft's final size to plan its writes. If that is not
     * yet known, {@code expectedSize} is 0 or too small.
     */
    default Draft draft(UUID id, long offset, long expectedSize) throws IOException {
        return draft(id, offset);
    }

    /**
     * Adds a finished draft to the thread's transaction. After a commit, the payload is complete and on stable storage.
     * After a rollback, the draft remains.
     */
    void enlist(UUID id, long size) throws IOException;

    /**
     * Reads a payload, or a finished draft, from an offset to its end.
     *
     * @throws PayloadException if the store is reachable and the payload is missing; never if the store is unreachable
     */
    InputStream open(UUID id, long offset) throws IOException;

    /** Whether the store has exactly {@code size} bytes under the id. It does not read the bytes. */
    boolean holds(UUID id, long size) throws IOException;

    /** Deletes the drafts and payloads with these ids. The deletion survives a power cut, and is safe to repeat. */
    void delete(List<UUID> ids) throws IOException;

    /** Returns the payload's path if it is a file on this machine, so that the caller can create a hard link to it. */
    default Optional<Path> file(UUID id) {
        return Optional.empty();
    }

    /** Returns every id under which the store has data. The caller closes the stream. */
    Stream<UUID> ids() throws IOException;

    /** A draft that is being written. One thread writes it, outside any transaction. */
    interface Draft extends Closeable {
        void write(byte[] bytes, int offset, int length) throws IOException;

        /**
         * Finishes writing. All work whose duration grows with the payload's size must be done here, before the commit.
         *
         * @param durably whether the draft must survive a power cut even without a commit
         */
        void finish(boolean durably) throws IOException;

        /**
         * Returns a task that makes all bytes written so far survive a power cut. Another thread may run the task while
         * writing continues. Writing can continue unless the checkpoint had no new bytes. By calling this method, the
         * caller promises never to resume the draft at an offset before its previous checkpoint.
         */
        Sync checkpoint() throws IOException;

        /** Frees handles and buffers. It does not delete the draft. */
        @Override
        void close() throws IOException;
    }

    /** The slow part of a checkpoint. */
    interface Sync {
        void run() throws IOException;
    }
}
