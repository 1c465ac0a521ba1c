package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Receives one chunk of a resumable upload. An offset is recorded only after its bytes are synced. The final offset is
 * recorded only by the commit, because clients treat it as success.
 */
final class ChunkUpload implements UploadOperation {

    private final UploadRegistry registry;
    private final Inbox inbox;
    private final UploadState upload;
    private final UploadChunk chunk;
    private final @Nullable Long length;
    private final DraftWriter writer;
    private final DigestCache digestCache;
    private final DigestCalculator checksums;
    private final Runnable onLastByte;

    private final UploadCheckpointer checkpointer;
    private @Nullable FinishedUpload completed;

    ChunkUpload(
            UploadRegistry registry,
            Inbox inbox,
            UploadState upload,
            UploadChunk chunk,
            DraftWriter writer,
            DigestCache digestCache,
            Runnable onLastByte,
            LongSupplier ticker) {
        this.registry = registry;
        this.inbox = inbox;
        this.upload = upload;
        this.chunk = chunk;
        this.length = upload.options().length() == null
                ? chunk.length()
                : upload.options().length();
        this.writer = writer;
        this.digestCache = digestCache;
        this.checksums = digestCache.resume(upload, inbox.needsSha256(upload.options()));
        this.onLastByte = onLastByte;
        this.checkpointer = new UploadCheckpointer(checksums, requireNonNullElse(length, 0L), this::advance, ticker);
    }

    @Override
    public boolean write() throws IOException {
        requireFits(Math.max(chunk.size(), 0));
        if (upload.options().length() == null) {
            writer.reserveSpace(length, checksums.size());
        }
        try (DraftOutput output = writer.open(checksums);
                checkpointer;
                TransferBuffer buffer = new TransferBuffer(length)) {
            copy(writer.monitored(chunk.body(), checksums.size()), buffer.bytes(), output);
            onLastByte.run();
            if (!hasAllBytes()) {
                checkpointer.save(output);
                return false;
            }
            checkpointer.await();
            if (upload.options().isPartial()) {
                output.finish(true);
                advance(checksums);
                return false;
            }
            complete(output);
            return completed != null;
        } catch (PayloadException e) {
            registry.abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "Upload " + upload.id() + " was damaged in its store, and has been cancelled. Start it again.",
                    e);
        }
    }

    @Override
    public Optional<String> commitGroup() {
        return upload.options().transaction() == null
                        && requireNonNull(completed).drafts().size() == 1
                ? Optional.of(upload.draft().store())
                : Optional.empty();
    }

    @Override
    public DraftBatch record() {
        FinishedUpload finished = requireNonNull(completed);
        registry.finish(upload.options(), finished);
        return upload.options().transaction() == null
                ? new DraftBatch(upload.id(), finished.drafts())
                : DraftBatch.NONE;
    }

    private void copy(InputStream body, byte[] buffer, DraftOutput output) throws IOException {
        for (int count = read(body, buffer, output); count >= 0; count = read(body, buffer, output)) {
            requireFits(count);
            output.write(buffer, 0, count);
            if (canCheckpoint()) {
                checkpointer.startIfDue(output);
            }
        }
    }

    private int read(InputStream body, byte[] buffer, DraftOutput output) throws IOException {
        try {
            return body.read(buffer);
        } catch (IOException | RuntimeException e) {
            if (canCheckpoint()) {
                checkpointer.saveRemaining(output);
            }
            throw e;
        }
    }

    /** Finishes the draft. A permanent failure here would repeat on a retry, so it abandons the upload. */
    private void complete(DraftOutput output) throws IOException {
        try {
            ContentDigest received = writer.finish(output);
            if (upload.options().repeats() == null) {
                completed = writer.complete(upload.metadata(), received);
            } else {
                registry.confirmRepeat(upload, received);
            }
        } catch (ProblemException e) {
            if (e.isPermanent()) {
                registry.abandon(upload.id());
            }
            throw e;
        }
    }

    private boolean canCheckpoint() {
        return !chunk.hasChecksum() && !hasAllBytes();
    }

    private void advance(DigestCalculator synced) {
        registry.recordProgress(upload.id(), synced.digest(), length, registry.expiryFromNow(inbox));
        digestCache.put(upload.id(), synced);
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
