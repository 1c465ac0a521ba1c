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

/** Keeps the record of uploads that have a key, a URL or a client's transaction, and the rules for the first and last. */
final class Register {
    /** The most messages in one commit, which has a branch and a placeholder for each. */
    static final int LARGEST_BATCH = 1_000;

    private final Services services;
    private final Uploads uploads;
    private final Transactions transactions;

    Register(Services services) {
        this.services = services;
        this.uploads = services.catalog().uploads();
        this.transactions = services.catalog().transactions();
    }

    /** The upload that has the key. Refuses if that waits for another transaction, and so may yet free the key. */
    Optional<Progress> earlier(Inbox inbox, Terms terms) {
        Optional<Progress> earlier =
                Optional.ofNullable(terms.key()).flatMap(key -> uploads.withKey(inbox.name(), terms.token(), key));
        earlier.filter(first ->
                        !isCommitted(first) && !Objects.equals(first.terms().transaction(), terms.transaction()))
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

    /** Takes the key, and a place in the transaction. A plain upload needs no record but its draft's. */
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
     * Records the end of an upload, in the thread's transaction.
     *
     * @param received the sender's bytes, which a map makes differ from the payload
     */
    void finish(Terms terms, Whole whole, Sums received) {
        if (terms.transaction() != null) {
            lockOpen(terms);
        }
        if (!isPlain(terms) && !uploads.finish(whole, received)) {
            throw unknown(whole.id());
        }
    }

    /** Ends a repeat that has all its bytes. Refuses unless they are those of its original. */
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

    /** Takes the lock of a client's transaction for the thread's transaction, and refuses unless it is open. */
    Transaction lockOpen(Terms terms) {
        UUID id = requireNonNull(terms.transaction());
        Transaction transaction = transactions
                .lock(id)
                .filter(found -> Objects.equals(found.sender(), terms.token()))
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
                                + ". Settle that first, as with cloakroom transactions rollback ID."
                        : "An upload with this key is still under way. Try again when it has ended.");
    }

    static ProblemException keyReused(UUID first) {
        return new ProblemException(
                ErrorCode.KEY_REUSED,
                "The key belongs to upload " + first + ", which had other content. Use a new key.");
    }

    static ProblemException tooMany(String where) {
        return new ProblemException(
                ErrorCode.TOO_LARGE,
                "One " + where + " takes at most " + LARGEST_BATCH + " files. Send the rest in another.");
    }

    static ProblemException unknown(UUID upload) {
        return new ProblemException(
                ErrorCode.NOT_FOUND,
                "There is no upload " + upload + ". It may have expired, or been given up. Start it anew.");
    }

    private static boolean isPlain(Terms terms) {
        return terms.key() == null && terms.transaction() == null && terms.tus() == null;
    }
}
