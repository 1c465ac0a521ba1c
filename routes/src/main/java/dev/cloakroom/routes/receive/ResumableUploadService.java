package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.sql.upload.UploadDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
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
public final class ResumableUploadService {
    private final ReceiveRoute route;
    private final Services services;
    private final Supplier<Map<String, Inbox>> inboxes;
    private final UploadDao uploads;
    private final UploadRegistry registry;
    private final RepeatedUploadResolver repeats;
    private final UploadLocks locks = new UploadLocks();
    private final DigestCache digestCache = new DigestCache();

    public ResumableUploadService(ReceiveRoute route, Services services, Supplier<Map<String, Inbox>> inboxes) {
        this.route = route;
        this.services = services;
        this.inboxes = inboxes;
        this.uploads = services.catalog().uploads();
        this.registry = new UploadRegistry(services);
        this.repeats = new RepeatedUploadResolver(services);
    }

    /**
     * Starts an upload, or returns the one that has the same key. See {@link RepeatedUploadResolver} for the rules.
     *
     * @param first the first chunk, which may be empty. If it fails, the whole upload fails, since the sender does not
     *     know its URL yet
     */
    public UploadState create(Inbox inbox, UploadMetadata metadata, UploadOptions options, UploadChunk first)
            throws IOException, InterruptedException {
        inbox.requireAllowed(options);
        Optional<UploadState> earlier = registry.findByKey(inbox, options);
        if (earlier.isEmpty()) {
            return begin(inbox, metadata, options, first);
        }
        UUID id = earlier.get().id();
        Optional<UploadOptions> newOptions;
        try (UploadLocks.UploadLock unused = locks.acquire(id, () -> {})) {
            newOptions = repeats.resolve(uploads.find(id).orElseThrow(() -> UploadLocks.busy(id)), metadata, options);
        }
        if (newOptions.isPresent()) {
            return begin(inbox, metadata, newOptions.get(), first);
        }
        UploadState same = current(id);
        return !same.finished() && Objects.equals(options.length(), 0L) ? append(id, first) : same;
    }

    private UploadState begin(Inbox inbox, UploadMetadata metadata, UploadOptions options, UploadChunk first)
            throws IOException, InterruptedException {
        try (DraftWriter writer = DraftWriter.begin(services, inbox, options)) {
            writer.reserveSpace(options.length(), 0);
            UploadState upload = writer.initialState(metadata, services.now().plus(inbox.uploadExpiry()));
            try (UploadLocks.UploadLock lock = locks.acquire(upload.id(), first.abort())) {
                registry.register(upload);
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
    public UploadState concatenate(Inbox inbox, UploadMetadata metadata, UploadOptions options, List<UUID> partials)
            throws IOException {
        UploadOptions keyed = options.withKey(requireNonNullElse(options.key(), TusConcatenation.keyOf(partials)));
        Optional<UploadState> earlier = registry.findByKey(inbox, keyed);
        if (earlier.isPresent()) {
            RepeatedUploadResolver.requireSameDeclarations(earlier.get(), metadata, keyed);
            if (TusConcatenation.isMadeOf(earlier.get(), partials)) {
                return earlier.get();
            }
        }
        try (TusConcatenation parts = new TusConcatenation(
                services.staging(),
                inbox,
                options,
                partials.stream().map(this::current).toList())) {
            new UploadService(route, services)
                    .receive(inbox, keyed, UploadBatch.of(new IncomingFile(metadata, parts.open())));
            partials.forEach(uploads::abandon);
        }
        UUID id = registry.findByKey(inbox, keyed).orElseThrow().id();
        if (earlier.isPresent()) {
            uploads.setHasUrl(id, true);
        }
        return current(id);
    }

    /** Aborts any request that is still writing to an upload, and then returns the upload's state. */
    public UploadState find(UUID id) throws InterruptedException {
        try (UploadLocks.UploadLock unused = locks.acquire(id, () -> {})) {
            return current(id);
        }
    }

    /** Returns the recorded state of an upload, without aborting a request that is writing to it. */
    public Optional<UploadState> peek(UUID id) {
        return uploads.find(id);
    }

    /** Appends a chunk, and commits the upload if that was the last one. */
    public UploadState append(UUID id, UploadChunk chunk) throws InterruptedException {
        try (UploadLocks.UploadLock lock = locks.acquire(id, chunk.abort())) {
            UploadState seen = requireAppendable(id, chunk);
            if (seen.finished()) {
                return seen;
            }
            Inbox inbox = requireUnchangedInbox(seen);
            try (DraftWriter writer = DraftWriter.resume(services, inbox, seen)) {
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
        try (UploadLocks.UploadLock unused = locks.acquire(id, () -> {})) {
            UploadState upload = current(id);
            if (expectedOffset != null || !upload.finished()) {
                services.coordinator().run(() -> {
                    if (!uploads.cancel(upload.id(), expectedOffset)) {
                        throw changed(current(id), expectedOffset);
                    }
                    journalCancellation(upload, actor);
                });
            } else if (registry.isCommitted(upload)) {
                uploads.setHasUrl(upload.id(), false);
            } else if (!Objects.equals(token, upload.options().token())) {
                // The sender has been told that the upload arrived, and would commit without knowing that it is
                // missing.
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Upload " + id + " is finished, and only its sender can take it out of transaction "
                                + upload.options().transaction() + ". Roll that back instead.");
            } else {
                services.coordinator().run(() -> {
                    registry.lockOpen(upload.options());
                    uploads.removeFromTransaction(upload.id());
                    journalCancellation(upload, actor);
                });
            }
        }
    }

    private static ProblemException changed(UploadState upload, @Nullable Long expectedOffset) {
        return new ProblemException(
                expectedOffset == null ? ErrorCode.WRONG_STATE : ErrorCode.WRONG_OFFSET,
                "Upload " + upload.id()
                        + (upload.finished()
                                ? " was finished meanwhile"
                                : " is now at offset " + upload.received().size())
                        + ", so it was not cancelled.");
    }

    private void journalCancellation(UploadState upload, String actor) {
        UploadMetadata metadata = upload.metadata();
        String text = "The upload" + (metadata.name() == null ? "" : " of " + Json.write(metadata.name()))
                + (metadata.sender() == null ? "" : " from " + Json.write(metadata.sender()))
                + " to inbox " + metadata.inbox() + " was cancelled.";
        services.catalog()
                .events()
                .add(List.of(new JournalEntry(JournalTopics.NODE, "info", text)
                        .step("upload-cancelled")
                        .message(upload.id())
                        .actor(actor)
                        .counts(Map.of("bytes", upload.received().size()))));
    }

    private UploadState write(
            Inbox inbox, UploadState upload, UploadChunk chunk, DraftWriter writer, UploadLocks.UploadLock lock) {
        route.run(
                new ChunkUpload(services, inbox, upload, chunk, writer, digestCache, lock::disableAbort),
                "The upload failed");
        // The commit may have left the catalog's branch to recovery.
        UploadState after = current(upload.id());
        if (!after.finished() && services.staging().isBeingCommitted(upload.id())) {
            throw UploadLocks.busy(upload.id());
        }
        return after;
    }

    private UploadState requireAppendable(UUID id, UploadChunk chunk) {
        UploadState upload = current(id);
        long offset = upload.received().size();
        if (upload.options().isConcatenation()) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "Upload " + id + " is a concatenation of other uploads, and accepts no bytes.");
        }
        if (chunk.offset() != offset) {
            throw new ProblemException(
                    ErrorCode.WRONG_OFFSET, "Upload " + id + " is at offset " + offset + ". Continue from there.");
        }
        if (RepeatedUploadResolver.differ(chunk.length(), upload.options().length())) {
            throw new ProblemException(
                    ErrorCode.BAD_REQUEST,
                    "The length of upload " + id + " is " + upload.options().length() + ", and cannot change.");
        }
        if (upload.finished() && chunk.size() > 0) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE, "Upload " + id + " is finished, and accepts no more bytes.");
        }
        return upload;
    }

    private Inbox requireUnchangedInbox(UploadState upload) {
        Inbox inbox = inboxes.get().get(upload.metadata().inbox());
        if (inbox == null
                || inbox.appliesMap(upload.options()) == upload.source().equals(upload.draft())) {
            uploads.abandon(upload.id());
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "The inbox of upload " + upload.id()
                            + " was removed, or its map was added or removed. Start the upload again.");
        }
        return inbox;
    }

    private UploadState current(UUID id) {
        return uploads.find(id)
                .filter(upload -> upload.options().tus() != null)
                .filter(upload -> upload.finished()
                        || (upload.expiresAt() != null && upload.expiresAt().isAfter(services.now())))
                .orElseThrow(() -> UploadRegistry.unknown(id));
    }
}
