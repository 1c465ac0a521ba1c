package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Whole;
import dev.cloakroom.staging.Block;
import dev.cloakroom.staging.Checksums;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.PayloadException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Receives one chunk of a resumable upload. An offset is recorded only after its bytes are synced. The final offset is
 * recorded only by the commit, because clients treat it as success.
 */
final class Continuation implements Reception {

    private final Services services;
    private final Inbox inbox;
    private final Progress upload;
    private final Piece chunk;
    private final @Nullable Long length;
    private final Drafting writer;
    private final RunningSums digestCache;
    private final Checksums checksums;
    private final Runnable onLastByte;

    private final Checkpoints checkpointer;
    private @Nullable Whole completed;
    private Sums received = Sums.NONE;

    Continuation(
            Services services,
            Inbox inbox,
            Progress upload,
            Piece chunk,
            Drafting writer,
            RunningSums digestCache,
            Runnable onLastByte) {
        this.services = services;
        this.inbox = inbox;
        this.upload = upload;
        this.chunk = chunk;
        this.length = upload.terms().length() == null
                ? chunk.length()
                : upload.terms().length();
        this.writer = writer;
        this.digestCache = digestCache;
        this.checksums = digestCache.of(upload, inbox.hashes(upload.terms()));
        this.onLastByte = onLastByte;
        this.checkpointer = new Checkpoints(checksums, requireNonNullElse(length, 0L), this::advance);
    }

    @Override
    public boolean write() throws IOException {
        requireFits(Math.max(chunk.size(), 0));
        if (upload.terms().length() == null) {
            writer.expect(length, checksums.size());
        }
        try (DraftOutput output = writer.open(checksums);
                checkpointer;
                Block buffer = new Block(length)) {
            copy(writer.watched(chunk.body(), checksums.size()), buffer.bytes(), output);
            onLastByte.run();
            if (!hasAllBytes()) {
                checkpointer.save(output);
                return false;
            }
            checkpointer.await();
            if (upload.terms().isPartial()) {
                output.finish(true);
                advance(checksums);
                return false;
            }
            complete(output);
            return completed != null;
        } catch (PayloadException e) {
            services.catalog().uploads().abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "Upload " + upload.id() + " was damaged in its store, and has been cancelled. Start it again.",
                    e);
        }
    }

    @Override
    public Optional<String> lane() {
        return upload.terms().transaction() == null ? Optional.of(upload.draft().store()) : Optional.empty();
    }

    @Override
    public Batch record() {
        Whole payload = requireNonNull(completed);
        new Register(services).finish(upload.terms(), payload, received);
        return upload.terms().transaction() == null ? new Batch(payload.id(), List.of(payload)) : Batch.NONE;
    }

    private void copy(InputStream body, byte[] buffer, DraftOutput output) throws IOException {
        for (int count = read(body, buffer, output); count >= 0; count = read(body, buffer, output)) {
            requireFits(count);
            output.write(buffer, 0, count);
            if (canCheckpoint()) {
                checkpointer.passing(output);
            }
        }
    }

    private int read(InputStream body, byte[] buffer, DraftOutput output) throws IOException {
        try {
            return body.read(buffer);
        } catch (IOException | RuntimeException e) {
            if (canCheckpoint()) {
                checkpointer.saveAnyRest(output);
            }
            throw e;
        }
    }

    /** Finishes the draft. A client error here would repeat on a retry, so it abandons the upload. */
    private void complete(DraftOutput output) throws IOException {
        try {
            received = writer.finish(output);
            if (upload.terms().repeats() == null) {
                completed = writer.whole(upload.envelope(), received);
            } else {
                new Register(services).confirmRepeat(upload, received);
            }
        } catch (ProblemException e) {
            if (e.problem().status() < 500) {
                services.catalog().uploads().abandon(upload.id());
            }
            throw e;
        }
    }

    private boolean canCheckpoint() {
        return !chunk.isChecked() && !hasAllBytes();
    }

    private void advance(Checksums synced) {
        if (!services.catalog()
                .uploads()
                .advance(upload.id(), synced.sums(), length, services.now().plus(inbox.uploadExpiry()))) {
            throw Register.unknown(upload.id());
        }
        digestCache.keep(upload.id(), synced);
    }

    private boolean hasAllBytes() {
        return length != null && checksums.size() == length;
    }

    private void requireFits(long extraBytes) {
        if (length != null && extraBytes > length - checksums.size()) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The upload's length is " + length + " bytes, and this chunk would exceed it.");
        }
        inbox.requireFits(length == null ? checksums.size() + extraBytes : length);
    }
}
