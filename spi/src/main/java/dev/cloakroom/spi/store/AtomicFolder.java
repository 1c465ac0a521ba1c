package dev.cloakroom.spi.store;

import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A folder in which a file is renamed if, and only if, a transaction commits. Recovery finishes that after a crash. */
public interface AtomicFolder {
    Path root();

    /** The subfolder for files that are still being written. */
    Path workFolder();

    /** Creates the folder if it is missing, and gives it an identity if it has none. */
    void create() throws IOException;

    /**
     * The folder's random identity.
     *
     * @throws NoSuchFileException if the folder is gone, or has none
     */
    String identity() throws IOException;

    /** Renames a synced file of the work folder when the thread's transaction commits. After a rollback the file stays. */
    void renameOnCommit(Path workFile, RelativePath name) throws IOException;
}
