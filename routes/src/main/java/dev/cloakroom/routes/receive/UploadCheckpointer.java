package dev.cloakroom.routes.receive;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.AsyncIoTask;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Syncs the bytes of a resumable upload in the background while they are being written. Closing it waits for the
 * running checkpoint.
 */
final class UploadCheckpointer implements AutoCloseable {
    private static final long MIB = 1 << 20;
    private static final Duration MAX_UNSAVED_TIME = Duration.ofSeconds(2);

    private final DigestCalculator checksums;
    private final Consumer<DigestCalculator> recordOffset;
    private final LongSupplier ticker;
    private final long intervalBytes;
    private final AsyncIoTask running = new AsyncIoTask();
    private long lastOffset;
    private long lastStartedAt;

    /** Calls {@code recordOffset} for each offset after the bytes before that offset are synced. */
    UploadCheckpointer(
            DigestCalculator checksums, long length, Consumer<DigestCalculator> recordOffset, LongSupplier ticker) {
        this.ticker = ticker;
        this.lastStartedAt = ticker.getAsLong();
        this.checksums = checksums;
        this.recordOffset = recordOffset;
        // With this interval, a crash loses about one percent of the upload.
        this.intervalBytes = Math.max(4 * MIB, Math.min(length / 100, 64 * MIB));
        this.lastOffset = checksums.size();
    }

    /** Starts a checkpoint if one is due. It blocks the writer only if the disk has fallen far behind. */
    void startIfDue(DraftOutput output) throws IOException {
        long unsaved = checksums.size() - lastOffset;
        if (running.isDone()
                ? unsaved >= intervalBytes
                        || (unsaved > 0 && ticker.getAsLong() - lastStartedAt > MAX_UNSAVED_TIME.toNanos())
                : unsaved >= 4 * intervalBytes) {
            begin(output);
        }
    }

    void save(DraftOutput output) throws IOException {
        begin(output);
        await();
    }

    void saveRemaining(DraftOutput output) throws IOException {
        if (checksums.size() > lastOffset) {
            save(output);
        }
    }

    /** Waits for the latest checkpoint, and throws its failure, if any. */
    void await() throws IOException {
        running.await();
    }

    @Override
    public void close() {
        running.close();
    }

    private void begin(DraftOutput output) throws IOException {
        await();
        PayloadStore.Sync sync = output.checkpoint();
        DigestCalculator snapshot = checksums.copy();
        lastOffset = snapshot.size();
        lastStartedAt = ticker.getAsLong();
        running.start(() -> {
            sync.run();
            recordOffset.accept(snapshot);
        });
    }
}
