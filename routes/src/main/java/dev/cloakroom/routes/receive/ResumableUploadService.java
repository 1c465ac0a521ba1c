package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.Staging;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Manages uploads that arrive in chunks, and survive both a broken request and a restart of the node. Failures are
 * reported as {@link ProblemException}s.
 */
public final class ResumableUploadService {
    private final ReceiveRoute route;
    private final UploadService singleRequests;
    private final UploadRegistry registry;
    private final DraftWriterFactory writers;
    private final Staging staging;
    private final Supplier<Map<String, Inbox>> inboxes;
    private final LongSupplier ticker;
    private final RepeatedUploadResolver repeats;
    final UploadLocks locks = new UploadLocks();
    final DigestCache digestCache = new DigestCache();

    public ResumableUploadService(
            ReceiveRoute route,
            UploadService singleRequests,
            UploadRegistry registry,
            DraftWriterFactory writers,
            Staging staging,
            Supplier<Map<String, Inbox>> inboxes,
            LongSupplier ticker) {
        this.route = route;
        this.singleRequests = singleRequests;
        this.registry = registry;
        this.writers = writers;
        this.staging = staging;
        this.inboxes = inboxes;
        this.ticker = ticker;
        this.repeats = new RepeatedUploadResolver(registry);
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
            newOptions = repeats.resolve(registry.find(id).orElseThrow(() -> UploadLocks.busy(id)), metadata, options);
        }
        if (newOptions.isPresent()) {
            return begin(inbox, metadata, newOptions.get(), first);
        }
        UploadState same = registry.current(id);
        return !same.finished() && Objects.equals(options.length(), 0L) ? append(id, first) : same;
    }

    private UploadState begin(Inbox inbox, UploadMetadata metadata, UploadOptions options, UploadChunk first)
            throws IOException, InterruptedException {
        try (DraftWriter writer = writers.begin(inbox, options)) {
            writer.reserveSpace(options.length(), 0);
            UploadState upload = writer.initialState(metadata, registry.expiryFromNow(inbox));
            try (UploadLocks.UploadLock lock = locks.acquire(upload.id(), first.abort())) {
                registry.register(upload);
                return write(inbox, upload, first, writer, lock);
            } catch (ProblemException e) {
                // With a key, a repeated request can find the bytes that were saved.
                if (options.key() == null) {
                    registry.abandon(upload.id());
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
                staging,
                inbox,
                options,
                partials.stream().map(registry::current).toList())) {
            singleRequests.receive(inbox, keyed, UploadBatch.of(new IncomingFile(metadata, parts.open())));
            partials.forEach(registry::abandon);
        }
        UUID id = registry.findByKey(inbox, keyed).orElseThrow().id();
        if (earlier.isPresent()) {
            registry.giveUrl(id);
        }
        return registry.current(id);
    }

    /** Aborts any request that is still writing to an upload, and then returns the upload's state. */
    public UploadState find(UUID id) throws InterruptedException {
        try (UploadLocks.UploadLock unused = locks.acquire(id, () -> {})) {
            return registry.current(id);
        }
    }

    /** Returns the recorded state of an upload, without aborting a request that is writing to it. */
    public Optional<UploadState> peek(UUID id) {
        return registry.find(id);
    }

    /** Appends a chunk, and commits the upload if that was the last one. */
    public UploadState append(UUID id, UploadChunk chunk) throws InterruptedException {
        try (UploadLocks.UploadLock lock = locks.acquire(id, chunk.abort())) {
            UploadState seen = requireAppendable(id, chunk);
            if (seen.finished()) {
                return seen;
            }
            Inbox inbox = requireUnchangedInbox(seen);
            try (DraftWriter writer = writers.resume(inbox, seen)) {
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
            registry.cancel(id, expectedOffset, token, actor);
        }
    }

    private UploadState write(
            Inbox inbox, UploadState upload, UploadChunk chunk, DraftWriter writer, UploadLocks.UploadLock lock) {
        route.run(
                new ChunkUpload(registry, inbox, upload, chunk, writer, digestCache, lock::disableAbort, ticker),
                "The upload failed");
        // The commit may have left the catalog's branch to recovery.
        UploadState after = registry.current(upload.id());
        if (!after.finished() && staging.isBeingCommitted(upload.id())) {
            throw UploadLocks.busy(upload.id());
        }
        return after;
    }

    private UploadState requireAppendable(UUID id, UploadChunk chunk) {
        UploadState upload = registry.current(id);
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

    /** Returns empty if the inbox was removed, or if the upload's drafts do not suit it because steps were added or removed. */
    Optional<Inbox> unchangedInbox(UploadState upload) {
        return Optional.ofNullable(inboxes.get().get(upload.metadata().inbox()))
                .filter(inbox ->
                        inbox.appliesSteps(upload.options()) != upload.source().equals(upload.draft()));
    }

    private Inbox requireUnchangedInbox(UploadState upload) {
        return unchangedInbox(upload).orElseThrow(() -> {
            registry.abandon(upload.id());
            return new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "The inbox of upload " + upload.id()
                            + " was removed, or its steps were added or removed. Start the upload again.");
        });
    }
}
