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

/**
 * Manages uploads that arrive in chunks, and survive both a broken request and a restart of the node. Failures are
 * reported as {@link ProblemException}s.
 */
public final class Resumables {
    private final ReceiveRoute route;
    private final Services services;
    private final Supplier<Map<String, Inbox>> inboxes;
    private final Uploads uploads;
    private final Register registry;
    private final RepeatedCreations repeats;
    private final Requesters locks = new Requesters();
    private final RunningSums digestCache = new RunningSums();

    public Resumables(ReceiveRoute route, Services services, Supplier<Map<String, Inbox>> inboxes) {
        this.route = route;
        this.services = services;
        this.inboxes = inboxes;
        this.uploads = services.catalog().uploads();
        this.registry = new Register(services);
        this.repeats = new RepeatedCreations(services);
    }

    /**
     * Starts an upload, or returns the one that has the same key. See {@link RepeatedCreations} for the rules.
     *
     * @param first the first chunk, which may be empty. If it fails, the whole upload fails, since the sender does not
     *     know its URL yet
     */
    public Progress create(Inbox inbox, Envelope metadata, Terms options, Piece first)
            throws IOException, InterruptedException {
        inbox.requireAllows(options);
        Optional<Progress> earlier = registry.earlier(inbox, options);
        if (earlier.isEmpty()) {
            return begin(inbox, metadata, options, first);
        }
        UUID id = earlier.get().id();
        Optional<Terms> newOptions;
        try (Requesters.Hold unused = locks.take(id, () -> {})) {
            newOptions = repeats.resolve(uploads.find(id).orElseThrow(() -> Requesters.busy(id)), metadata, options);
        }
        if (newOptions.isPresent()) {
            return begin(inbox, metadata, newOptions.get(), first);
        }
        Progress same = current(id);
        return !same.finished() && Objects.equals(options.length(), 0L) ? append(id, first) : same;
    }

    private Progress begin(Inbox inbox, Envelope metadata, Terms options, Piece first)
            throws IOException, InterruptedException {
        try (Drafting writer = Drafting.begin(services, inbox, options)) {
            writer.expect(options.length(), 0);
            Progress upload = writer.start(metadata, services.now().plus(inbox.uploadExpiry()));
            try (Requesters.Hold lock = locks.take(upload.id(), first.cutOff())) {
                registry.enter(upload);
                return write(inbox, upload, first, writer, lock);
            } catch (ProblemException e) {
                // With a key, a repeated request can find the bytes that were saved.
                if (options.key() == null) {
                    uploads.abandon(upload.id());
                }
                throw e;
            }
        }
    }

    /**
     * Joins partial uploads into one upload, and then discards them. A repeat with the same bytes returns the first
     * result.
     */
    public Progress concatenate(Inbox inbox, Envelope metadata, Terms options, List<UUID> partials) throws IOException {
        Terms keyed = options.withKey(requireNonNullElse(options.key(), Concatenation.keyOf(partials)));
        Optional<Progress> earlier = registry.earlier(inbox, keyed);
        if (earlier.isPresent()) {
            RepeatedCreations.requireSameDeclarations(earlier.get(), metadata, keyed);
            if (Concatenation.isMadeOf(earlier.get(), partials)) {
                return earlier.get();
            }
        }
        try (Concatenation parts = new Concatenation(
                services.staging(),
                inbox,
                options,
                partials.stream().map(this::current).toList())) {
            new Receiver(route, services).receive(inbox, keyed, Consignment.of(new Upload(metadata, parts.open())));
            partials.forEach(uploads::abandon);
        }
        UUID id = registry.earlier(inbox, keyed).orElseThrow().id();
        if (earlier.isPresent()) {
            uploads.setHasUrl(id, true);
        }
        return current(id);
    }

    /** Aborts any request that is still writing to an upload, and then returns the upload's state. */
    public Progress find(UUID id) throws InterruptedException {
        try (Requesters.Hold unused = locks.take(id, () -> {})) {
            return current(id);
        }
    }

    /** Returns the recorded state of an upload, without aborting a request that is writing to it. */
    public Optional<Progress> peek(UUID id) {
        return uploads.find(id);
    }

    /** Appends a chunk, and commits the upload if that was the last one. */
    public Progress append(UUID id, Piece chunk) throws InterruptedException {
        try (Requesters.Hold lock = locks.take(id, chunk.cutOff())) {
            Progress seen = requireAppendable(id, chunk);
            if (seen.finished()) {
                return seen;
            }
            Inbox inbox = requireUnchangedInbox(seen);
            try (Drafting writer = Drafting.resume(services, inbox, seen)) {
                // Read the state again, because another node may have written before this one got the lease.
                return write(inbox, requireAppendable(id, chunk), chunk, writer, lock);
            }
        }
    }

    /**
     * Cancels an upload, and records the actor in the journal. An upload that is already a message only loses its URL.
     *
     * @param expectedOffset if not null, the upload must be unfinished and at this offset
     * @param token the caller's token
     */
    public void terminate(UUID id, @Nullable Long expectedOffset, @Nullable String token, String actor)
            throws InterruptedException {
        try (Requesters.Hold unused = locks.take(id, () -> {})) {
            Progress upload = current(id);
            if (expectedOffset != null || !upload.finished()) {
                services.coordinator().run(() -> {
                    if (!uploads.cancel(upload.id(), expectedOffset)) {
                        throw changed(current(id), expectedOffset);
                    }
                    journalCancellation(upload, actor);
                });
            } else if (registry.isCommitted(upload)) {
                uploads.setHasUrl(upload.id(), false);
            } else if (!Objects.equals(token, upload.terms().token())) {
                // The sender has been told that the upload arrived, and would commit without knowing that it is
                // missing.
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Upload " + id + " is finished, and only its sender can take it out of transaction "
                                + upload.terms().transaction() + ". Roll that back instead.");
            } else {
                services.coordinator().run(() -> {
                    registry.lockOpen(upload.terms());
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
        Envelope metadata = upload.envelope();
        String text = "The upload" + (metadata.name() == null ? "" : " of " + Json.write(metadata.name()))
                + (metadata.sender() == null ? "" : " from " + Json.write(metadata.sender()))
                + " to inbox " + metadata.inbox() + " was cancelled.";
        services.catalog()
                .events()
                .add(List.of(new Entry(Topics.NODE, "info", text)
                        .step("upload-cancelled")
                        .message(upload.id())
                        .actor(actor)
                        .counts(Map.of("bytes", upload.received().size()))));
    }

    private Progress write(Inbox inbox, Progress upload, Piece chunk, Drafting writer, Requesters.Hold lock) {
        route.run(
                new Continuation(services, inbox, upload, chunk, writer, digestCache, lock::protect),
                "The upload failed");
        // The commit may have left the catalog's branch to recovery.
        Progress after = current(upload.id());
        if (!after.finished() && services.staging().isBeingCommitted(upload.id())) {
            throw Requesters.busy(upload.id());
        }
        return after;
    }

    private Progress requireAppendable(UUID id, Piece chunk) {
        Progress upload = current(id);
        long offset = upload.received().size();
        if (upload.terms().isConcatenation()) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "Upload " + id + " is a concatenation of other uploads, and accepts no bytes.");
        }
        if (chunk.offset() != offset) {
            throw new ProblemException(
                    ErrorCode.WRONG_OFFSET, "Upload " + id + " is at offset " + offset + ". Continue from there.");
        }
        if (RepeatedCreations.differ(chunk.length(), upload.terms().length())) {
            throw new ProblemException(
                    ErrorCode.BAD_REQUEST,
                    "The length of upload " + id + " is " + upload.terms().length() + ", and cannot change.");
        }
        if (upload.finished() && chunk.size() > 0) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE, "Upload " + id + " is finished, and accepts no more bytes.");
        }
        return upload;
    }

    private Inbox requireUnchangedInbox(Progress upload) {
        Inbox inbox = inboxes.get().get(upload.envelope().inbox());
        if (inbox == null || inbox.maps(upload.terms()) == upload.source().equals(upload.draft())) {
            uploads.abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "The inbox of upload " + upload.id()
                            + " was removed, or its map was added or removed. Start the upload again.");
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
