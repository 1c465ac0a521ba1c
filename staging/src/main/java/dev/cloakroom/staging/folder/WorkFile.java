package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.RelativePath;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file that is being added to a {@link TransactionalFolder}. One thread writes it, syncs it, and then places it.
 * Those steps try everything that the file system could reject, so that no rejection comes after prepare.
 */
public final class WorkFile implements Closeable {
    private final XaRename rename;
    private final Path path;
    private final Runnable onClose;
    private final SyncedFile channel;

    WorkFile(XaRename rename, Path path, SyncedFile file, Runnable onClose) {
        this.rename = rename;
        this.path = path;
        this.onClose = onClose;
        this.channel = file;
    }

    public OutputStream output() {
        return channel;
    }

    /** Finishes writing, and puts the bytes on stable storage. */
    public void sync() throws IOException {
        try (channel) {
            channel.sync();
        }
    }

    /**
     * Gives the file a name when the thread's transaction commits, provided that the name is free.
     *
     * @param fallback a unique name in the same folder, used if another program creates the target before the commit
     * @return false if the name is taken
     */
    public boolean placeIfFree(RelativePath target, RelativePath fallback) throws IOException {
        return requireSynced().toFreeName(target, fallback);
    }

    /**
     * Gives the file a name when the thread's transaction commits, and replaces any file of that name.
     *
     * @return false if a folder has the name, or another transaction has reserved it
     */
    public boolean placeReplacing(RelativePath target) throws IOException {
        return requireSynced().replacing(target);
    }

    /** Deletes the file. The transaction can still commit without it. */
    public void discard() throws IOException {
        try (channel) {
            rename.cancel();
            Files.deleteIfExists(path);
        } finally {
            onClose.run();
        }
    }

    /**
     * Does not delete the file. A placed file belongs to its transaction. {@link TransactionalFolder#deleteAbandonedFiles} deletes any
     * other.
     */
    @Override
    public void close() throws IOException {
        onClose.run();
        channel.close();
    }

    private XaRename requireSynced() {
        if (channel.isOpen()) {
            throw new IllegalStateException("A file must be synced before it is placed");
        }
        return rename;
    }
}
