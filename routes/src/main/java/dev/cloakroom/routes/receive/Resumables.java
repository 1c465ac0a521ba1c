package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Topics;
import dev.cloakroom.sql.Uploads;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Uploads that come in pieces, and outlive their requests and the node's process. Refusals are {@link ProblemException}s. */
public final class Resumables {
    private final ReceiveRoute route;
    private final Services services;
    private final Supplier<Map<String, Inbox>> inboxes;
    private final Uploads uploads;
    private final Register register;
    private final RepeatedCreations repeats;
    private final Requesters requesters = new Requesters();
    private final RunningSums runningSums = new RunningSums();

    public Resumables(ReceiveRoute route, Services services, Supplier<Map<String, Inbox>> inboxes) {
        this.route = route;
        this.services = services;
        this.inboxes = inboxes;
        this.uploads = services.catalog().uploads();
        this.register = new Register(services);
        this.repeats = new RepeatedCreations(services);
    }

    /**
     * Begins an upload, or returns the one that has its key. {@link RepeatedCreations} has the rules for that.
     *
     * @param first its first bytes, which may be none. If they fail, so does the whole, since nobody knows its URL yet
     */
    public Progress create(Inbox inbox, Envelope envelope, Terms terms, Piece first)
            throws IOException, InterruptedException {
        inbox.requireAllows(terms);
        Optional<Progress> earlier = register.earlier(inbox, terms);
        if (earlier.isEmpty()) {
            return begin(inbox, envelope, terms, first);
        }
        UUID id = earlier.get().id();
        Optional<Terms> ofNewUpload;
        try (Requesters.Hold unused = requesters.take(id, () -> {})) {
            ofNewUpload = repeats.resolve(uploads.find(id).orElseThrow(() -> Requesters.busy(id)), envelope, terms);
        }
        if (ofNewUpload.isPresent()) {
            return begin(inbox, envelope, ofNewUpload.get(), first);
        }
        Progress same = current(id);
        return !same.finished() && Objects.equals(terms.length(), 0L) ? append(id, first) : same;
    }

    private Progress begin(Inbox inbox, Envelope envelope, Terms terms, Piece first)
            throws IOException, InterruptedException {
        try (Drafting drafting = Drafting.begin(services, inbox, terms)) {
            drafting.expect(terms.length(), 0);
            Progress upload = drafting.start(envelope, services.now().plus(inbox.uploadExpiry()));
            try (Requesters.Hold hold = requesters.take(upload.id(), first.cutOff())) {
                register.enter(upload);
                return write(inbox, upload, first, drafting, hold);
            } catch (ProblemException e) {
                // With a key, a repeat of the request finds what was saved.
                if (terms.key() == null) {
                    uploads.abandon(upload.id());
                }
                throw e;
            }
        }
    }

    /** Makes one upload of partial ones, which are then given up. A repeat with the same bytes returns the first. */
    public Progress concatenate(Inbox inbox, Envelope envelope, Terms terms, List<UUID> partials) throws IOException {
        Terms keyed = terms.withKey(requireNonNullElse(terms.key(), Concatenation.keyOf(partials)));
        Optional<Progress> earlier = register.earlier(inbox, keyed);
        if (earlier.isPresent()) {
            RepeatedCreations.requireSameDeclarations(earlier.get(), envelope, keyed);
            if (Concatenation.isMadeOf(earlier.get(), partials)) {
                return earlier.get();
            }
        }
        try (Concatenation parts = new Concatenation(
                services.staging(),
                inbox,
                terms,
                partials.stream().map(this::current).toList())) {
            new Receiver(route, services).receive(inbox, keyed, Consignment.of(new Upload(envelope, parts.open())));
            partials.forEach(uploads::abandon);
        }
        UUID id = register.earlier(inbox, keyed).orElseThrow().id();
        if (earlier.isPresent()) {
            uploads.setHasUrl(id, true);
        }
        return current(id);
    }

    /** Where an upload stands, once any request that was still writing to it has been ended. */
    public Progress find(UUID id) throws InterruptedException {
        try (Requesters.Hold unused = requesters.take(id, () -> {})) {
            return current(id);
        }
    }

    /** An upload as it is on record, which disturbs no request that is writing to it. */
    public Optional<Progress> peek(UUID id) {
        return uploads.find(id);
    }

    /** Adds a piece, and commits the upload if that was its last. */
    public Progress append(UUID id, Piece piece) throws InterruptedException {
        try (Requesters.Hold hold = requesters.take(id, piece.cutOff())) {
            Progress seen = continuable(id, piece);
            if (seen.finished()) {
                return seen;
            }
            Inbox inbox = unchangedInbox(seen);
            try (Drafting drafting = Drafting.resume(services, inbox, seen)) {
                // Another node may have written to it before the lease was ours.
                return write(inbox, continuable(id, piece), piece, drafting, hold);
            }
        }
    }

    /**
     * Gives an upload up, and journals who did. One that is a message by now only loses its URL.
     *
     * @param expectedOffset if given, the upload must be unfinished and stand there
     * @param token the caller's
     */
    public void terminate(UUID id, @Nullable Long expectedOffset, @Nullable String token, String actor)
            throws InterruptedException {
        try (Requesters.Hold unused = requesters.take(id, () -> {})) {
            Progress upload = current(id);
            if (expectedOffset != null || !upload.finished()) {
                services.coordinator().run(() -> {
                    if (!uploads.cancel(upload.id(), expectedOffset)) {
                        throw changed(current(id), expectedOffset);
                    }
                    journalCancellation(upload, actor);
                });
            } else if (register.isCommitted(upload)) {
                uploads.setHasUrl(upload.id(), false);
            } else if (!Objects.equals(token, upload.terms().token())) {
                // Its sender has been told that it arrived, and would commit without it.
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Upload " + id + " is finished, and only its sender can take it out of transaction "
                                + upload.terms().transaction() + ". Roll that back instead.");
            } else {
                services.coordinator().run(() -> {
                    register.lockOpen(upload.terms());
                    uploads.withdraw(upload.id());
                    journalCancellation(upload, actor);
                });
            }
        }
    }

    private static ProblemException changed(Progress upload, @Nullable Long expectedOffset) {
        return new ProblemException(
                expectedOffset == null ? ErrorCode.WRONG_STATE : ErrorCode.WRONG_OFFSET,
                "Upload " + upload.id()
                        + (upload.finished()
                                ? " was finished meanwhile"
                                : " is now at offset " + upload.received().size())
                        + ", so it was not cancelled.");
    }

    private void journalCancellation(Progress upload, String actor) {
        Envelope envelope = upload.envelope();
        String text = "The upload" + (envelope.name() == null ? "" : " of " + Json.write(envelope.name()))
                + (envelope.sender() == null ? "" : " from " + Json.write(envelope.sender()))
                + " to inbox " + envelope.inbox() + " was cancelled.";
        services.catalog()
                .events()
                .add(List.of(new Entry(Topics.NODE, "info", text)
                        .step("upload-cancelled")
                        .message(upload.id())
                        .actor(actor)
                        .counts(Map.of("bytes", upload.received().size()))));
    }

    private Progress write(Inbox inbox, Progress upload, Piece piece, Drafting drafting, Requesters.Hold hold) {
        route.run(
                new Continuation(services, inbox, upload, piece, drafting, runningSums, hold::protect),
                "The upload failed");
        // Its commit may have left the catalog's branch to recovery.
        Progress after = current(upload.id());
        if (!after.finished() && services.staging().isBeingCommitted(upload.id())) {
            throw Requesters.busy(upload.id());
        }
        return after;
    }

    private Progress continuable(UUID id, Piece piece) {
        Progress upload = current(id);
        long offset = upload.received().size();
        if (upload.terms().isConcatenation()) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN, "Upload " + id + " is put together from others, and takes no bytes.");
        }
        if (piece.offset() != offset) {
            throw new ProblemException(
                    ErrorCode.WRONG_OFFSET, "Upload " + id + " stands at offset " + offset + ". Go on from there.");
        }
        if (RepeatedCreations.differ(piece.length(), upload.terms().length())) {
            throw new ProblemException(
                    ErrorCode.BAD_REQUEST,
                    "The length of upload " + id + " is " + upload.terms().length() + ", and cannot change.");
        }
        if (upload.finished() && piece.size() > 0) {
            throw new ProblemException(ErrorCode.TOO_LARGE, "Upload " + id + " is finished, and takes no more bytes.");
        }
        return upload;
    }

    private Inbox unchangedInbox(Progress upload) {
        Inbox inbox = inboxes.get().get(upload.envelope().inbox());
        if (inbox == null || inbox.maps(upload.terms()) == upload.source().equals(upload.draft())) {
            uploads.abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "The inbox of upload " + upload.id()
                            + " was removed, or has gained or lost a map. Start the upload anew.");
        }
        return inbox;
    }

    private Progress current(UUID id) {
        return uploads.find(id)
                .filter(upload -> upload.terms().tus() != null)
                .filter(upload -> upload.finished()
                        || (upload.expiresAt() != null && upload.expiresAt().isAfter(services.now())))
                .orElseThrow(() -> Register.unknown(id));
    }
}
