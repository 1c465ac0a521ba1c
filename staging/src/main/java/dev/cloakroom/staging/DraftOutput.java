package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.ContentDigest;
import java.io.IOException;
import java.io.OutputStream;

/** Writes a draft, and calculates its checksums at the same time. Closing the stream does not delete the draft. */
public final class DraftOutput extends OutputStream {
    private final PayloadStore.Draft draft;
    private final DigestCalculator checksums;

    private final QuotaManager.QuotaReservation reservation;

    private final Runnable fence;

    DraftOutput(
            PayloadStore.Draft draft,
            DigestCalculator checksums,
            QuotaManager.QuotaReservation reservation,
            Runnable fence) {
        this.fence = fence;
        this.reservation = reservation;
        this.draft = draft;
        this.checksums = checksums;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        reservation.beforeWrite(checksums.size(), length);
        checksums.update(bytes, offset, length);
        fence.run();
        draft.write(bytes, offset, length);
    }

    /** See {@link PayloadStore.Draft#checkpoint}. */
    public PayloadStore.Sync checkpoint() throws IOException {
        return draft.checkpoint();
    }

    /**
     * Finishes the draft.
     *
     * @param durably whether the draft must survive a power cut even without a commit
     */
    public ContentDigest finish(boolean durably) throws IOException {
        reservation.shrinkTo(checksums.size());
        fence.run();
        draft.finish(durably);
        return checksums.digest();
    }

    @Override
    public void close() throws IOException {
        draft.close();
    }
}
