package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Whole;
import dev.cloakroom.staging.Checksums;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.PayloadException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reception of one piece of a resumable upload. An offset goes on record only after its bytes are synced. The
 * last one goes on record only with the commit, because clients take it for success.
 */
final class Continuation implements Reception {
    private static final long MIB = 1 << 20;
    private static final Duration LONGEST_UNSAVED = Duration.ofSeconds(2);

    private final Services services;
    private final Inbox inbox;
    private final Progress upload;
    private final Piece piece;
    private final @Nullable Long length;
    private final Drafting drafting;
    private final RunningSums runningSums;
    private final Checksums checksums;
    private final Runnable atLastByte;

    private long saved;
    private long savedAt = System.nanoTime();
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
        this.saved = checksums.size();
    }

    @Override
    public boolean write() throws IOException {
        requireRoomFor(Math.max(piece.size(), 0));
        if (upload.terms().length() == null) {
            drafting.expect(length, checksums.size());
        }
        try (DraftOutput output = drafting.open(checksums)) {
            copy(drafting.watched(piece.body(), checksums.size()), output);
            atLastByte.run();
            if (!isAtItsEnd()) {
                save(output);
                return false;
            }
            complete(output);
            return true;
        } catch (PayloadException e) {
            services.catalog().uploads().abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "Upload " + upload.id() + " was damaged in its store, and is given up. Start it anew.",
                    e);
        }
    }

    @Override
    public List<Publication> record() throws IOException {
        Whole payload = requireNonNull(whole);
        new Register(services).finish(upload.terms(), payload, received);
        return upload.terms().transaction() == null
                ? Admission.of(List.of(payload), payload.id(), services)
                : List.of();
    }

    private void copy(InputStream body, DraftOutput output) throws IOException {
        byte[] block = new byte[Drafting.BLOCK];
        // A crash then costs about a hundredth of the upload, and syncing costs little.
        long stride = Math.max(4 * MIB, Math.min(requireNonNullElse(length, 0L) / 100, 64 * MIB));
        for (int count = read(body, block, output); count >= 0; count = read(body, block, output)) {
            requireRoomFor(count);
            output.write(block, 0, count);
            if (checksums.size() - saved >= stride || System.nanoTime() - savedAt > LONGEST_UNSAVED.toNanos()) {
                saveMidway(output);
            }
        }
    }

    private int read(InputStream body, byte[] block, DraftOutput output) throws IOException {
        try {
            return body.read(block);
        } catch (IOException | RuntimeException e) {
            saveMidway(output);
            throw e;
        }
    }

    /** What is refused here would be refused again, so the upload is given up. */
    private void complete(DraftOutput output) throws IOException {
        try {
            received = drafting.finish(output);
            whole = drafting.whole(upload.envelope(), received);
        } catch (ProblemException refusal) {
            if (refusal.problem().status() < 500) {
                services.catalog().uploads().abandon(upload.id());
            }
            throw refusal;
        }
    }

    private void saveMidway(DraftOutput output) throws IOException {
        if (!piece.isChecked() && checksums.size() > saved && !isAtItsEnd()) {
            save(output);
        }
    }

    private void save(DraftOutput output) throws IOException {
        Sums safe = output.sync();
        if (!services.catalog()
                .uploads()
                .advance(upload.id(), safe, length, services.now().plus(inbox.uploadExpiry()))) {
            throw Register.unknown(upload.id());
        }
        runningSums.keep(upload.id(), checksums);
        saved = safe.size();
        savedAt = System.nanoTime();
    }

    private boolean isAtItsEnd() {
        return length != null && checksums.size() == length && !upload.terms().isPartial();
    }

    private void requireRoomFor(long more) {
        if (length != null && more > length - checksums.size()) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE, "The upload's length is " + length + " bytes, and this piece goes past it.");
        }
        inbox.requireFits(length == null ? checksums.size() + more : length);
    }
}
