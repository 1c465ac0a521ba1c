package dev.cloakroom.routes.receive;

import dev.cloakroom.staging.Background;
import dev.cloakroom.staging.Checksums;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** Makes a resumable upload's bytes safe as they come, beside the writing. Closing it waits for the one that is under way. */
final class Checkpoints implements AutoCloseable {
    private static final long MIB = 1 << 20;
    private static final Duration LONGEST_UNSAVED = Duration.ofSeconds(2);

    private final Checksums checksums;
    private final Consumer<Checksums> record;
    private final long stride;
    private final Background running = new Background();
    private long begun;
    private long begunAt = System.nanoTime();

    /** It has each offset recorded once the bytes before that are synced. */
    Checkpoints(Checksums checksums, long length, Consumer<Checksums> record) {
        this.checksums = checksums;
        this.record = record;
        // A crash then costs about a hundredth of the upload.
        this.stride = Math.max(4 * MIB, Math.min(length / 100, 64 * MIB));
        this.begun = checksums.size();
    }

    /** Begins one if it is time. The writing waits only for a disk that has fallen far behind. */
    void passing(DraftOutput output) throws IOException {
        long unsaved = checksums.size() - begun;
        if (running.isDone()
                ? unsaved >= stride || (unsaved > 0 && System.nanoTime() - begunAt > LONGEST_UNSAVED.toNanos())
                : unsaved >= 4 * stride) {
            begin(output);
        }
    }

    void save(DraftOutput output) throws IOException {
        begin(output);
        await();
    }

    void saveAnyRest(DraftOutput output) throws IOException {
        if (checksums.size() > begun) {
            save(output);
        }
    }

    /** Throws what has made the latest fail. */
    void await() throws IOException {
        running.await();
    }

    @Override
    public void close() {
        running.close();
    }

    private void begin(DraftOutput output) throws IOException {
        await();
        Store.Sync sync = output.checkpoint();
        Checksums safe = checksums.copy();
        begun = safe.size();
        begunAt = System.nanoTime();
        running.start(() -> {
            sync.run();
            record.accept(safe);
        });
    }
}
