package dev.cloakroom.spi.outlet;

import dev.cloakroom.spi.io.RelativePath;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/**
 * A file that gets its name when the transaction commits. One thread writes it, syncs it, and then places it. These
 * steps try everything that the file system can refuse, so that the commit cannot fail because of it.
 */
public interface PendingFile extends Closeable {
    OutputStream output();

    /** Ends the writing, with the bytes on stable storage. */
    void sync() throws IOException;

    /**
     * Reserves a name that is free.
     *
     * @param fallback a unique name in the same folder, used if another program takes the name before the commit
     * @return false if the name is taken
     */
    boolean placeIfFree(RelativePath name, RelativePath fallback) throws IOException;

    /**
     * Reserves a name. The commit replaces any file that has it.
     *
     * @return false if a folder has the name, or another transaction has reserved it
     */
    boolean placeOver(RelativePath name) throws IOException;

    /** Deletes the file. The transaction can still commit without it. */
    void discard() throws IOException;

    /** Leaves a placed file to its transaction. The node deletes any other file later. */
    @Override
    void close() throws IOException;
}
