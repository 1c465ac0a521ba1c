package dev.cloakroom.staging.folder;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.staging.AsyncIoTask;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A file that is synced in the background while it is being written, so that its final sync is short. */
final class SyncedFile extends OutputStream {
    private static final long SYNC_INTERVAL_BYTES = 8 << 20;

    /**
     * A writer waits when it is this many bytes ahead of the disk. Otherwise the syncs of other files would queue
     * behind its bytes.
     */
    private static final long MAX_UNSYNCED_BYTES = 64 << 20;

    private final FileChannel channel;
    private final OutputStream output;
    private CompletableFuture<Void> backgroundSync = CompletableFuture.completedFuture(null);
    private long unsynced;

    /** The first sync failure. It is kept because the kernel reports a write error only once, to the first sync. */
    private @Nullable IOException failure;

    SyncedFile(FileChannel channel) {
        this.channel = channel;
        this.output = Channels.newOutputStream(channel);
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        output.write(bytes, offset, length);
        unsynced += length;
        if (unsynced >= MAX_UNSYNCED_BYTES) {
            backgroundSync.join();
        }
        if (unsynced >= SYNC_INTERVAL_BYTES && backgroundSync.isDone()) {
            unsynced = 0;
            backgroundSync = CompletableFuture.runAsync(this::force, AsyncIoTask.THREADS);
        }
    }

    /** Puts all that was written before the call on stable storage. Any thread can call it. */
    synchronized void sync() throws IOException {
        force();
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private synchronized void force() {
        try {
            channel.force(true);
        } catch (IOException e) {
            failure = requireNonNullElse(failure, e);
        }
    }
}
