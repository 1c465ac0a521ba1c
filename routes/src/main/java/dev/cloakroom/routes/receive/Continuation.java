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
 * The reception of one piece of a resumable upload. An offset goes on record only after its bytes are synced. The
 * last one goes on record only with the commit, because clients take it for success.
 */
final class Continuation implements Reception {

    private final Services services;
    private final Inbox inbox;
    private final Progress upload;
    private final Piece piece;
    private final @Nullable Long length;
    private final Drafting drafting;
    private final RunningSums runningSums;
    private final Checksums checksums;
    private final Runnable atLastByte;

    private final Checkpoints checkpoints;
    private @Nullable Whole whole;
    private Sums received = Sums.NONE;

    Continuation(
            Services services,
            Inbox inbox,
            Progress upload,
            Piece piece,
            Drafting drafting,
            RunningSums runningSums,
            Runnable atLastByte) {
        this.services = services;
        this.inbox = inbox;
        this.upload = upload;
        this.piece = piece;
        this.length = upload.terms().length() == null
                ? piece.length()
                : upload.terms().length();
        this.drafting = drafting;
        this.runningSums = runningSums;
        this.checksums = runningSums.of(upload, inbox.hashes(upload.terms()));
        this.atLastByte = atLastByte;
        this.checkpoints = new Checkpoints(checksums, requireNonNullElse(length, 0L), this::advance);
    }

    @Override
    public boolean write() throws IOException {
        requireRoomFor(Math.max(piece.size(), 0));
        if (upload.terms().length() == null) {
            drafting.expect(length, checksums.size());
        }
        try (DraftOutput output = drafting.open(checksums);
                checkpoints;
                Block block = new Block(length)) {
            copy(drafting.watched(piece.body(), checksums.size()), block.bytes(), output);
            atLastByte.run();
            if (!hasAllItsBytes()) {
                checkpoints.save(output);
                return false;
            }
            checkpoints.await();
            if (upload.terms().isPartial()) {
                output.finish(true);
                advance(checksums);
                return false;
            }
            complete(output);
            return whole != null;
        } catch (PayloadException e) {
            services.catalog().uploads().abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "Upload " + upload.id() + " was damaged in its store, and is given up. Start it anew.",
                    e);
        }
    }

    @Override
    public Optional<String> lane() {
        return upload.terms().transaction() == null ? Optional.of(upload.draft().store()) : Optional.empty();
    }

    @Override
    public Batch record() {
        Whole payload = requireNonNull(whole);
        new Register(services).finish(upload.terms(), payload, received);
        return upload.terms().transaction() == null ? new Batch(payload.id(), List.of(payload)) : Batch.NONE;
    }

    private void copy(InputStream body, byte[] block, DraftOutput output) throws IOException {
        for (int count = read(body, block, output); count >= 0; count = read(body, block, output)) {
            requireRoomFor(count);
            output.write(block, 0, count);
            if (canBeSaved()) {
                checkpoints.passing(output);
            }
        }
    }

    private int read(InputStream body, byte[] block, DraftOutput output) throws IOException {
        try {
            return body.read(block);
        } catch (IOException | RuntimeException e) {
            if (canBeSaved()) {
                checkpoints.saveAnyRest(output);
            }
            throw e;
        }
    }

    /** What is refused here would be refused again, so the upload is given up. */
    private void complete(DraftOutput output) throws IOException {
        try {
            received = drafting.finish(output);
            if (upload.terms().repeats() == null) {
                whole = drafting.whole(upload.envelope(), received);
            } else {
                new Register(services).confirmRepeat(upload, received);
            }
        } catch (ProblemException refusal) {
            if (refusal.problem().status() < 500) {
                services.catalog().uploads().abandon(upload.id());
            }
            throw refusal;
        }
    }

    private boolean canBeSaved() {
        return !piece.isChecked() && !hasAllItsBytes();
    }

    private void advance(Checksums safe) {
        if (!services.catalog()
                .uploads()
                .advance(upload.id(), safe.sums(), length, services.now().plus(inbox.uploadExpiry()))) {
            throw Register.unknown(upload.id());
        }
        runningSums.keep(upload.id(), safe);
    }

    private boolean hasAllItsBytes() {
        return length != null && checksums.size() == length;
    }

    private void requireRoomFor(long more) {
        if (length != null && more > length - checksums.size()) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE, "The upload's length is " + length + " bytes, and this piece goes past it.");
        }
        inbox.requireFits(length == null ? checksums.size() + more : length);
    }
}
