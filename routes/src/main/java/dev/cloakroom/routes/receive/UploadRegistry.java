package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.upload.ClientTransactionDao;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.upload.UploadDao;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * Records the uploads that have a key, a URL or a client's transaction, and enforces the rules for keys and
 * transactions.
 */
final class UploadRegistry {
    /** The maximum number of messages in one commit, which has a branch and a placeholder for each. */
    static final int MAX_BATCH_SIZE = 1_000;

    private final Services services;
    private final UploadDao uploads;
    private final ClientTransactionDao transactions;

    UploadRegistry(Services services) {
        this.services = services;
        this.uploads = services.catalog().uploads();
        this.transactions = services.catalog().clientTransactions();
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
        services.coordinator().run(() -> {
            if (upload.options().transaction() != null
                    && lockOpen(upload.options()).messages().size() >= MAX_BATCH_SIZE) {
                throw tooMany("transaction");
            }
            if (!uploads.add(upload)) {
                throw keyInUse(upload);
            }
        });
    }

    /**
     * Records that an upload is finished, in the current transaction.
     *
     * @param received the digest of the sender's bytes. With a map, it differs from the payload's
     */
    void finish(UploadOptions options, CompletedDraft completed, ContentDigest received) {
        if (options.transaction() != null) {
            lockOpen(options);
        }
        if (!isPlain(options) && !uploads.finish(completed, received)) {
            throw unknown(completed.id());
        }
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

    /** Locks a client's transaction until the current transaction ends. Throws unless it is open. */
    Transaction lockOpen(UploadOptions options) {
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

    private static boolean isPlain(UploadOptions options) {
        return options.key() == null && options.transaction() == null && options.tus() == null;
    }
}
