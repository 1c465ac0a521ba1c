package dev.cloakroom.staging.folder;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file on its way into a {@link TransactionalFolder}. One thread writes it, syncs it, and then places it. All that
 * the file system can refuse is tried in those steps, so that a refusal never comes after prepare.
 */
public final class WorkFile implements Closeable {
    private final Placement placement;
    private final Path path;
    private final Runnable onClose;
    private final SyncedFile channel;

    WorkFile(Placement placement, Path path, SyncedFile file, Runnable onClose) {
        this.placement = placement;
        this.path = path;
        this.onClose = onClose;
        this.channel = file;
    }

    public OutputStream output() {
        return channel;
    }

    /** Ends the writing, with the bytes on stable storage. */
    public void sync() throws IOException {
        try (channel) {
            channel.sync();
        }
    }

    /**
     * Has the thread's transaction give the file a name that is free.
     *
     * @param fallback a name beside it that nobody else would choose, in case a stranger takes it before the commit
     * @return false if the name is taken
     */
    public boolean placeIfFree(Target target, Target fallback) throws IOException {
        return synced().ifFree(target, fallback);
    }

    /**
     * Has the thread's transaction give the file a name, replacing any file that has it.
     *
     * @return false if a folder has the name, or another transaction keeps it reserved
     */
    public boolean placeOver(Target target) throws IOException {
        return synced().over(target);
    }

    /** Deletes the file, and leaves the transaction free to commit without it. */
    public void discard() throws IOException {
        try (channel) {
            placement.withdraw();
            Files.deleteIfExists(path);
        } finally {
            onClose.run();
        }
    }

    /** Leaves a placed file to its transaction, and any other to whoever sweeps. */
    @Override
    public void close() throws IOException {
        onClose.run();
        channel.close();
    }

    private Placement synced() {
        if (channel.isOpen()) {
            throw new IllegalStateException("A file is synced before it is placed");
        }
        return placement;
    }
}
