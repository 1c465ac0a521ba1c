package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Transactions;
import dev.cloakroom.sql.Uploads;
import dev.cloakroom.sql.Whole;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * Records the uploads that have a key, a URL or a client's transaction, and enforces the rules for keys and
 * transactions.
 */
final class Register {
    /** The maximum number of messages in one commit, which has a branch and a placeholder for each. */
    static final int LARGEST_BATCH = 1_000;

    private final Services services;
    private final Uploads uploads;
    private final Transactions transactions;

    Register(Services services) {
        this.services = services;
        this.uploads = services.catalog().uploads();
        this.transactions = services.catalog().transactions();
    }

    /**
     * Returns the upload that has the same key. Throws if that upload is uncommitted and its client transaction differs
     * from this one's, since it may still free the key.
     */
    Optional<Progress> earlier(Inbox inbox, Terms options) {
        Optional<Progress> earlier =
                Optional.ofNullable(options.key()).flatMap(key -> uploads.withKey(inbox.name(), options.token(), key));
        earlier.filter(first ->
                        !isCommitted(first) && !Objects.equals(first.terms().transaction(), options.transaction()))
                .ifPresent(first -> {
                    throw keyInUse(first);
                });
        return earlier;
    }

    boolean isCommitted(Progress upload) {
        UUID transaction = upload.terms().transaction();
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
    void enter(Progress upload) {
        if (isPlain(upload.terms())) {
            return;
        }
        services.coordinator().run(() -> {
            if (upload.terms().transaction() != null
                    && lockOpen(upload.terms()).messages().size() >= LARGEST_BATCH) {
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
    void finish(Terms options, Whole completed, Sums received) {
        if (options.transaction() != null) {
            lockOpen(options);
        }
        if (!isPlain(options) && !uploads.finish(completed, received)) {
            throw unknown(completed.id());
        }
    }

    /** Finishes a repeated upload that has all its bytes. Throws unless they match the original's. */
    void confirmRepeat(Progress repeat, Sums received) {
        Progress original =
                uploads.find(requireNonNull(repeat.terms().repeats())).orElseThrow(() -> unknown(repeat.id()));
        if (!received.agreeWith(original.received())) {
            throw keyReused(original.id());
        }
        if (!uploads.confirmRepeat(repeat.id())) {
            throw unknown(repeat.id());
        }
    }

    /** Locks a client's transaction until the current transaction ends. Throws unless it is open. */
    Transaction lockOpen(Terms options) {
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

    static ProblemException keyInUse(Progress first) {
        return new ProblemException(
                ErrorCode.KEY_IN_USE,
                first.finished()
                        ? "The key's first upload waits for transaction "
                                + first.terms().transaction()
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
                "One " + container + " takes at most " + LARGEST_BATCH + " files. Send the rest in another.");
    }

    static ProblemException unknown(UUID upload) {
        return new ProblemException(
                ErrorCode.NOT_FOUND,
                "There is no upload " + upload + ". It may have expired, or been cancelled. Start it again.");
    }

    private static boolean isPlain(Terms options) {
        return options.key() == null && options.transaction() == null && options.tus() == null;
    }
}
