package dev.cloakroom.routes.send;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.staging.DraftOutput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A held message that an outlet is writing, on the transaction's thread. It is an ordinary draft until its delivery
 * commits, so it is deleted after a failure or a crash.
 */
final class HeldMessageWriter implements HeldMessage {
    private static final int BUFFER_SIZE = 64 * 1024;

    private final PayloadDao.Location draft;
    private final UploadMetadata metadata;
    private final DraftOutput output;
    private final Committer committer;
    private final OutputStream buffered;
    private final OutputStream shielded;
    private @Nullable JournalEntry receivedEntry;
    private boolean isAccepted;
    private boolean isDiscarded;
    private boolean isClosed;

    /** Adds a finished draft to the thread's transaction, and returns its {@code received} entry. */
    interface Committer {
        JournalEntry prepareToAdd(CompletedDraft draft, String description, BooleanSupplier isWanted);
    }

    HeldMessageWriter(PayloadDao.Location draft, UploadMetadata metadata, DraftOutput output, Committer committer) {
        this.draft = draft;
        this.metadata = metadata;
        this.output = output;
        this.committer = committer;
        this.buffered = new BufferedOutputStream(output, BUFFER_SIZE);
        this.shielded = CloseShieldOutputStream.wrap(buffered);
    }

    @Override
    public UUID id() {
        return draft.id();
    }

    @Override
    public OutputStream output() {
        return shielded;
    }

    @Override
    public void finish(String description) throws IOException {
        if (isClosed || receivedEntry != null) {
            throw new IllegalStateException("The held message is already finished or closed");
        }
        shielded.close();
        buffered.flush();
        receivedEntry = committer.prepareToAdd(
                new CompletedDraft(draft, metadata, output.finish(false)),
                requireNonNull(description),
                () -> isAccepted);
    }

    @Override
    public void discard() {
        isDiscarded = true;
    }

    /**
     * Lets the commit add the message, because its delivery has been recorded. Returns its {@code received} entry, or empty
     * if the outlet has discarded it or has not finished it.
     */
    Optional<JournalEntry> accept() {
        isAccepted = !isDiscarded;
        return isAccepted ? Optional.ofNullable(receivedEntry) : Optional.empty();
    }

    @Override
    public void close() throws IOException {
        if (!isClosed) {
            isClosed = true;
            shielded.close();
            output.close();
        }
    }
}
