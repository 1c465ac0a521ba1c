package dev.cloakroom.spi.outlet;

import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** A folder in which a file appears whole, and only if the delivery commits. */
public interface DestinationFolder {
    Path root();

    /** A text that is the same for this folder on every node, and differs for any other folder. */
    String identity() throws IOException;

    /**
     * Checks that this is the right folder, and not an empty mount point. Call it at the start of each attempt.
     *
     * @throws FolderUnavailableException if deliveries must wait for the right folder
     */
    void verify() throws IOException;

    /** The cause of a failed write. It is a {@link FolderUnavailableException} if the folder has gone in the meantime. */
    IOException explain(IOException failure);

    /** Whether anything has this name now. */
    boolean contains(RelativePath name) throws IOException;

    /** Starts a file of this size in the thread's transaction. It fails if that would fill the node's own disk. */
    PendingFile newFile(long size) throws IOException;

    /** Starts a file that is a hard link to another. Empty if a link cannot be made, or would get the wrong group. */
    Optional<PendingFile> linkTo(Path existing);

    /** Fails unless the node can create files in the folder. It leaves none, and needs no transaction. */
    void requireWritable() throws IOException;
}
