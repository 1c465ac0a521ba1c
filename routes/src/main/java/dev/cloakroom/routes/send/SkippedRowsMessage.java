package dev.cloakroom.routes.send;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Names;
import dev.cloakroom.routes.LifecycleStep;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.delivery.ArrivalDao;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.Staging;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A held message with the rows that a load skips. It has the inbox, sender and properties of the loaded message, and
 * commits with the delivery. Until then it is an ordinary draft, which is deleted after a failure or a crash.
 */
final class SkippedRowsMessage implements Closeable {
    private static final String NAME_SUFFIX = ".skipped";

    private static final int BUFFER_SIZE = 64 * 1024;

    private final Attempt attempt;
    private final Services services;
    private @Nullable Draft draft;
    private boolean isDiscarded;
    private boolean isClosed;

    private record Draft(Staging.Lease lease, DraftOutput output, OutputStream buffered) {}

    SkippedRowsMessage(Attempt attempt, Services services) {
        this.attempt = attempt;
        this.services = services;
    }

    /** The first call creates the draft, in the store of the loaded payload. */
    void write(byte[] bytes) throws IOException {
        if (draft == null) {
            // A token owns only the messages that were created after it, so the id gets the timestamp of the loaded
            // message.
            UUID id = Ids.nextWithTimeOf(attempt.message().id());
            Staging.Lease lease = services.staging()
                    .begin(
                            id,
                            requireNonNull(attempt.store()),
                            attempt.message().sender());
            // Closing the lease deletes the draft unless it has been committed, or recovery may still commit it.
            services.coordinator().afterCompletion(lease::close);
            DraftOutput output = lease.open(new DigestCalculator(true));
            draft = new Draft(lease, output, new BufferedOutputStream(output, BUFFER_SIZE));
        }
        draft.buffered().write(bytes);
    }

    /** Returns the message's id. {@link #write} must have been called first. */
    UUID id() {
        return requireNonNull(draft).lease().draft().id();
    }

    /**
     * Finishes the draft. The thread's transaction adds the message when it commits, unless {@link #discard} is called
     * first.
     *
     * @return the events to commit with it, which are none if no row was written
     */
    List<JournalEntry> finish() throws IOException {
        if (draft == null) {
            return List.of();
        }
        draft.buffered().flush();
        CompletedDraft completed = new CompletedDraft(
                draft.lease().draft(), uploadMetadata(), draft.output().finish(false));
        MessageMetadata messageMetadata = messageMetadata(completed.digest());
        services.coordinator().beforeCommit(() -> {
            if (!isDiscarded) {
                add(completed, messageMetadata);
            }
        });
        return List.of(LifecycleStep.RECEIVED
                .of(
                        messageMetadata,
                        "Holds the rows of message " + attempt.message().id() + " that outlet " + attempt.outlet()
                                + " skipped.")
                .counts(Map.of("bytes", messageMetadata.size())));
    }

    void discard() {
        isDiscarded = true;
    }

    @Override
    public void close() throws IOException {
        if (draft != null && !isClosed) {
            isClosed = true;
            draft.output().close();
        }
    }

    private void add(CompletedDraft completed, MessageMetadata messageMetadata) {
        try {
            services.staging().enlist(List.of(completed));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        services.catalog()
                .arrivals()
                .add(List.of(new ArrivalDao.NewMessage(messageMetadata, PayloadRetention.NONE, true, List.of())));
    }

    private UploadMetadata uploadMetadata() {
        MessageMetadata source = attempt.message();
        return new UploadMetadata(
                source.inbox(),
                name(),
                source.sender(),
                source.contentType(),
                source.properties(),
                PayloadRetention.NONE,
                false,
                null);
    }

    private MessageMetadata messageMetadata(ContentDigest digest) {
        MessageMetadata source = attempt.message();
        return new MessageMetadata(
                id(),
                source.inbox(),
                name(),
                source.sender(),
                digest.size(),
                digest.sha256(),
                digest.crc32c(),
                source.contentType(),
                source.properties(),
                id(),
                services.now(),
                source.traceparent());
    }

    /** The name keeps the start and the extension of the original, because filters use them to choose outlets. */
    private String name() {
        String source = attempt.message().name();
        int extension = source.lastIndexOf('.') > 0 ? source.lastIndexOf('.') : source.length();
        String stem = source.substring(0, extension);
        String end = NAME_SUFFIX + source.substring(extension);
        while (!stem.isEmpty() && (stem + end).getBytes(UTF_8).length > Names.MAX_BYTES) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return stem.isEmpty() ? "rows" + NAME_SUFFIX : stem + end;
    }

    /** Whether a message has the name that skipped rows get. */
    static boolean isNamedAsSkipped(String name) {
        return name.endsWith(NAME_SUFFIX) || name.contains(NAME_SUFFIX + ".");
    }
}
