package dev.cloakroom.staging;

import dev.cloakroom.sql.Sums;
import java.io.IOException;
import java.io.OutputStream;

/** The way into a draft, which takes its checksums beside the write. Closing it deletes nothing. */
public final class DraftOutput extends OutputStream {
    private final Store.Draft draft;
    private final Checksums checksums;

    private final Room.Share share;

    private final Runnable fence;

    DraftOutput(Store.Draft draft, Checksums checksums, Room.Share share, Runnable fence) {
        this.fence = fence;
        this.share = share;
        this.draft = draft;
        this.checksums = checksums;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        share.beforeWrite(checksums.size(), length);
        checksums.update(bytes, offset, length);
        fence.run();
        draft.write(bytes, offset, length);
    }

    /** See {@link Store.Draft#checkpoint}. */
    public Store.Sync checkpoint() throws IOException {
        return draft.checkpoint();
    }

    /**
     * Ends the writing.
     *
     * @param waits whether the draft must outlive a power cut even without a commit
     */
    public Sums finish(boolean waits) throws IOException {
        share.end(checksums.size());
        fence.run();
        draft.finish(waits);
        return checksums.sums();
    }

    @Override
    public void close() throws IOException {
        draft.close();
    }
}
