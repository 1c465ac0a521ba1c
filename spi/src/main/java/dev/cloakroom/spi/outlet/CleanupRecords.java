package dev.cloakroom.spi.outlet;

import java.io.IOException;

/** Records what an attempt may leave at its destination, so that any node can remove it after a crash or a lost connection. */
public interface CleanupRecords {
    /** Commits a note. Call it before creating what the note describes. The note must hold no secret. */
    Entry record(String note);

    /** Calls the remover for each of this outlet's notes whose attempt has ended, and deletes the note if it returns. */
    void cleanUp(Remover remover) throws IOException;

    /** The note of a running attempt. Closing it without {@link #delete} leaves it to {@link #cleanUp}. */
    interface Entry extends AutoCloseable {
        void update(String note);

        void delete();

        @Override
        void close();
    }

    /** Removes what a note describes. It may be called more than once for a note, on several nodes. */
    interface Remover {
        void remove(String note) throws IOException;
    }
}
