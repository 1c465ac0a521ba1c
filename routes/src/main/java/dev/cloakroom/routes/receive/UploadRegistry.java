package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.ClientTransactionDao;
import dev.cloakroom.sql.upload.UploadDao;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records the uploads that have a key, a URL or a client's transaction, and enforces the rules for keys and
 * transactions.
 */
public final class UploadRegistry {
    /** The maximum number of uploads in one commit. */
    static final int MAX_BATCH_SIZE = 1_000;

    private final XaCoordinator coordinator;
    private final Clock clock;
    private final UploadDao uploads;
    private final ClientTransactionDao transactions;
    private final EventDao events;

    public UploadRegistry(XaCoordinator coordinator, Catalog catalog, Clock clock) {
        this.coordinator = coordinator;
        this.clock = clock;
        this.uploads = catalog.uploads();
        this.transactions = catalog.clientTransactions();
        this.events = catalog.events();
    }

    Optional<UploadState> find(UUID id) {
        return uploads.find(id);
    }

    /** Returns the state of a resumable upload. Throws if it is unknown or has expired. */
    UploadState current(UUID id) {
        return uploads.find(id)
                .filter(upload -> upload.options().tus() != null)
                .filter(upload -> upload.finished()
                        || (upload.expiresAt() != null && upload.expiresAt().isAfter(clock.instant())))
                .orElseThrow(() -> unknown(id));
    }

    /**
     * Returns the upload that has the same key. Throws if that upload is uncommitted and its client transaction differs
     * from this one's, since it may still free the key.
     */
    Optional<UploadState> findByKey(Inbox inbox, UploadOptions options) {
        Optional<UploadState> earlier = Optional.ofNullable(options.key())
                .flatMap(key -> uploads.findByKey(inbox.name(), options.token(), key));
        earlier.filter(first ->
                        !isCommitted(first) && !Objects.equals(first.options().transaction(), options.transaction()))
                .ifPresent(first -> {
                    throw keyInUse(first);
                });
        return earlier;
    }

    boolean isCommitted(UploadState upload) {
        UUID transaction = upload.options().transaction();
        return upload.finished()
                && (transaction == null
                        || transactions
                                .find(transaction)
                                .filter(found -> found.state() == Transaction.Phase.COMMITTED)
                                .isPresent());
    }

    /**
     * Reserves the key, and adds the upload to its client's transaction. A plain upload needs only its draft's record.
     */
    void register(UploadState upload) {
        if (isPlain(upload.options())) {
            return;
        }
        coordinator.run(() -> {
            if (upload.options().transaction() != null
                    && lockOpen(upload.options()).messages().size() >= MAX_BATCH_SIZE) {
                throw tooMany("transaction");
            }
            if (!uploads.add(upload)) {
                throw keyInUse(upload);
            }
        });
    }

    /** Records that an upload is finished, and what its steps did, in the current transaction. */
    void finish(UploadOptions options, FinishedUpload finished) {
        List<CompletedDraft> drafts = finished.drafts();
        CompletedDraft first = drafts.get(0);
        if (options.transaction() != null) {
            int messages = lockOpen(options).messages().size() + drafts.size() - 1;
            if (!finished.events().isEmpty()) {
                CommitSize.require(
                        "The transaction",
                        messages,
                        uploads.metadataBytesIn(options.transaction()) + finished.metadataBytes());
            }
        }
        if (!isPlain(options)
                && !(uploads.finish(first, finished.received())
                        && uploads.addResults(first.id(), drafts.subList(1, drafts.size())))) {
            throw unknown(first.id());
        }
        events.add(finished.events());
    }

    /** Returns the ids of the messages that a finished upload has become, or will become. */
    List<UUID> messagesOf(UUID upload) {
        return Stream.concat(Stream.of(upload), uploads.findResults(upload).stream())
                .toList();
    }

    /** Finishes a repeated upload that has all its bytes. Throws unless they match the original's. */
    void confirmRepeat(UploadState repeat, ContentDigest received) {
        UploadState original =
                uploads.find(requireNonNull(repeat.options().repeats())).orElseThrow(() -> unknown(repeat.id()));
        if (!received.matches(original.received())) {
            throw keyReused(original.id());
        }
        if (!uploads.confirmRepeat(repeat.id())) {
            throw unknown(repeat.id());
        }
    }

    /** Records the offset of a resumable upload, whose bytes up to there have been synced. */
    void recordProgress(UUID id, ContentDigest synced, @Nullable Long length, Instant expiresAt) {
        if (!uploads.recordProgress(id, synced, length, expiresAt)) {
            throw unknown(id);
        }
    }

    /** Returns the time at which a resumable upload expires if no more bytes arrive. */
    Instant expiryFromNow(Inbox inbox) {
        return clock.instant().plus(inbox.uploadExpiry());
    }

    boolean isExpired(UploadState upload) {
        return upload.expiresAt() != null && !upload.expiresAt().isAfter(clock.instant());
    }

    /** Makes a finished upload reachable under its URL. */
    void giveUrl(UUID id) {
        uploads.setHasUrl(id, true);
    }

    /** Adds the digest that an unfinished upload must have. Returns false if the upload has changed. */
    boolean declareSha256(UUID id, String sha256) {
        return uploads.declareSha256(id, sha256);
    }

    void abandon(UUID id) {
        uploads.abandon(id);
    }

    /** Frees an internal key, which no sender can use. The history purge does not delete such keys. */
    void freeKey(Inbox inbox, String key) {
        uploads.freeKey(inbox.name(), key);
    }

    /** Runs the action if the transaction in which uploads are being finished commits. */
    void afterCommit(Runnable action) {
        coordinator.afterCommit(action);
    }

    /** See {@link ResumableUploadService#terminate}. The caller holds the upload's lock. */
    void cancel(UUID id, @Nullable Long expectedOffset, @Nullable String token, String actor) {
        UploadState upload = current(id);
        if (expectedOffset != null || !upload.finished()) {
            coordinator.run(() -> {
                if (!uploads.cancel(upload.id(), expectedOffset)) {
                    throw changed(current(id), expectedOffset);
                }
                journalCancellation(upload, actor);
            });
        } else if (isCommitted(upload)) {
            uploads.setHasUrl(upload.id(), false);
        } else if (!Objects.equals(token, upload.options().token())) {
            // The sender has been told that the upload arrived, and would commit without knowing that it is
            // missing.
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "Upload " + id + " is finished, and only its sender can take it out of transaction "
                            + upload.options().transaction() + ". Roll that back instead.");
        } else {
            coordinator.run(() -> {
                lockOpen(upload.options());
                uploads.removeFromTransaction(upload.id());
                journalCancellation(upload, actor);
            });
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
        events.add(List.of(new JournalEntry(JournalTopics.NODE, "info", text)
                .time(clock.instant())
                .step("upload-cancelled")
                .message(upload.id())
                .actor(actor)
                .counts(Map.of("bytes", upload.received().size()))));
    }

    /** Locks a client's transaction until the current transaction ends. Throws unless it is open. */
    private Transaction lockOpen(UploadOptions options) {
        UUID id = requireNonNull(options.transaction());
        Transaction transaction = transactions
                .lock(id)
                .filter(found -> Objects.equals(found.sender(), options.token()))
                .orElseThrow(() -> ClientTransactions.unknown(id));
        if (transaction.state() != Transaction.Phase.OPEN) {
            throw ClientTransactions.wrongState(transaction, "its uploads cannot change");
        }
        return transaction;
    }

    static ProblemException keyInUse(UploadState first) {
        return new ProblemException(
                ErrorCode.KEY_IN_USE,
                first.finished()
                        ? "The key's first upload waits for transaction "
                                + first.options().transaction()
                                + ". Commit or roll back that transaction first, for example with cloakroom transactions rollback ID."
                        : "An upload with this key is still running. Retry when it has ended.");
    }

    static ProblemException keyReused(UUID first) {
        return new ProblemException(
                ErrorCode.KEY_REUSED,
                "The key belongs to upload " + first + ", which had other content. Use a new key.");
    }

    static ProblemException tooMany(String container) {
        return new ProblemException(
                ErrorCode.TOO_LARGE,
                "One " + container + " takes at most " + MAX_BATCH_SIZE + " files. Send the rest in another.");
    }

    static ProblemException unknown(UUID upload) {
        return new ProblemException(
                ErrorCode.NOT_FOUND,
                "There is no upload " + upload + ". It may have expired, or been cancelled. Start it again.");
    }

    static boolean isPlain(UploadOptions options) {
        return options.key() == null && options.transaction() == null && options.tus() == null;
    }
}
