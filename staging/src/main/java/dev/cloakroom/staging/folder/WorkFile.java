package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.PendingFile;
import dev.cloakroom.staging.QuotaManager;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** A file that is being added to a {@link TransactionalFolder}. It is written in the work folder. */
public final class WorkFile implements PendingFile {
    private final XaRename rename;
    private final Path path;
    private final Runnable onClose;
    private final SyncedFile channel;

    /** Writes to the channel. Closing it frees any reserved disk space, and leaves the channel open. */
    private OutputStream output;

    WorkFile(XaRename rename, Path path, SyncedFile file, Runnable onClose) {
        this.rename = rename;
        this.path = path;
        this.onClose = onClose;
        this.channel = file;
        this.output = CloseShieldOutputStream.wrap(file);
    }

    /** Reserves disk space for the file until it is closed or discarded. Call it before {@link #output}. */
    void reserveSpace(QuotaManager quotaManager, Path folder, long size) throws IOException {
        output = quotaManager.reserveForCopy(folder, size, channel);
    }

    @Override
    public OutputStream output() {
        return output;
    }

    @Override
    public void sync() throws IOException {
        try (channel) {
            channel.sync();
        }
    }

    @Override
    public boolean placeIfFree(RelativePath target, RelativePath fallback) throws IOException {
        return requireSynced().toFreeName(target, fallback);
    }

    @Override
    public boolean placeOver(RelativePath target) throws IOException {
        return requireSynced().replacing(target);
    }

    @Override
    public void discard() throws IOException {
        try (channel) {
            output.close();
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
        try (channel) {
            output.close();
        }
    }

    private XaRename requireSynced() {
        if (channel.isOpen()) {
            throw new IllegalStateException("A file must be synced before it is placed");
        }
        return rename;
    }
}
