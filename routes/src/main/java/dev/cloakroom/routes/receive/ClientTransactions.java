package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.Transaction.Phase;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.upload.ClientTransactionDao;
import dev.cloakroom.sql.upload.UploadDao;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Manages the transactions that senders control. Every operation is safe to repeat, and reports a failure as a
 * {@link ProblemException}.
 */
public final class ClientTransactions {
    private static final int PAGE_SIZE = 100;

    private final ReceiveRoute route;
    private final XaCoordinator coordinator;
    private final Staging staging;
    private final Clock clock;
    private final ClientTransactionDao transactions;
    private final UploadDao uploads;
    private final EventDao events;
    private final BiConsumer<UUID, Phase> onSettled;

    /** {@code onSettled} is called in the XA transaction that commits or rolls back a client transaction. */
    public ClientTransactions(
            ReceiveRoute route,
            XaCoordinator coordinator,
            Catalog catalog,
            Staging staging,
            BiConsumer<UUID, Phase> onSettled,
            Clock clock) {
        this.onSettled = onSettled;
        this.route = route;
        this.coordinator = coordinator;
        this.staging = staging;
        this.clock = clock;
        this.transactions = catalog.clientTransactions();
        this.uploads = catalog.uploads();
        this.events = catalog.events();
    }

    /**
     * A request to commit or roll back.
     *
     * @param token the caller's token, or null if the node has no tokens
     * @param actor the caller's name in the journal
     * @param confirmation the {@link Transaction#confirmation} that the caller saw, or null to skip that check
     */
    public record Decision(
            @Nullable String token, String actor, @Nullable String confirmation) {}

    /** Opens a transaction, or returns the unsettled one that has the same xid. */
    public Transaction open(@Nullable String token, @Nullable String xid, Duration idleTimeout) {
        return find(transactions.open(token, xid, idleTimeout, clock.instant()));
    }

    public Transaction find(UUID id) {
        return transactions.find(id).orElseThrow(() -> unknown(id));
    }

    /**
     * Promises that a commit will succeed. Each draft was synced when it was finished, so this only updates one row.
     */
    public Transaction prepare(UUID id) {
        return coordinator.call(() -> {
            Transaction transaction = lockUnless(id, Phase.ROLLED_BACK, "cannot be prepared");
            if (transaction.state() != Phase.OPEN) {
                return transaction;
            }
            for (CompletedDraft upload : uploads(transaction)) {
                Uncheck.run(() -> staging.reader()
                        .requireDraft(upload.draft(), upload.digest().size()));
            }
            return move(transaction, Phase.PREPARED);
        });
    }

    /** Turns all uploads of the transaction into messages, in one XA transaction. */
    public Transaction commit(UUID id, Decision decision) {
        return commit(id, decision, committed -> {});
    }

    /** Commits, and runs {@code alsoCommit} in the same XA transaction. It does not run if the transaction was already committed. */
    public Transaction commit(UUID id, Decision decision, Consumer<List<CompletedDraft>> alsoCommit) {
        Commit commit = new Commit(id, decision, alsoCommit);
        route.run(commit, "The commit failed");
        return requireNonNull(commit.result);
    }

    public Transaction rollback(UUID id, Decision decision) {
        return coordinator.call(() -> {
            Transaction transaction = lockUnless(id, Phase.COMMITTED, "cannot be rolled back");
            if (transaction.state() == Phase.ROLLED_BACK) {
                return transaction;
            }
            requireConfirmed(transaction, decision);
            return settle(transaction, Phase.ROLLED_BACK, decision);
        });
    }

    /** Rolls back the open transactions that have reached their idle timeout. */
    public void expireIdle() {
        for (int count = PAGE_SIZE; count == PAGE_SIZE; ) {
            count = coordinator.call(() -> {
                List<UUID> idle = transactions.lockIdle(clock.instant(), PAGE_SIZE);
                for (UUID id : idle) {
                    transactions.setState(id, Phase.ROLLED_BACK, clock.instant());
                    onSettled.accept(id, Phase.ROLLED_BACK);
                }
                return idle.size();
            });
        }
    }

    public static ProblemException unknown(UUID id) {
        return new ProblemException(ErrorCode.NOT_FOUND, "There is no transaction " + id + ".");
    }

    static ProblemException wrongState(Transaction transaction, String consequence) {
        return new ProblemException(
                ErrorCode.WRONG_STATE,
                "Transaction " + transaction.id() + " is " + transaction.state() + ", so " + consequence
                        + (transaction.state() == Phase.ROLLED_BACK
                                ? ". Either a rollback was requested, or its idleTimeout expired."
                                : "."));
    }

    private Transaction lockUnless(UUID id, Phase excluded, String consequence) {
        Transaction transaction = transactions.lock(id).orElseThrow(() -> unknown(id));
        if (transaction.state() == excluded) {
            throw wrongState(transaction, "it " + consequence);
        }
        return transaction;
    }

    /** Returns all uploads of the transaction. Throws if one of them is unfinished. */
    private List<CompletedDraft> uploads(Transaction transaction) {
        List<CompletedDraft> finished = uploads.findFinishedIn(transaction.id());
        Set<UUID> ids = finished.stream().map(CompletedDraft::id).collect(toSet());
        for (UUID upload : transaction.messages()) {
            if (!ids.contains(upload)) {
                throw new ProblemException(
                        ErrorCode.TRANSACTION_BUSY,
                        "Upload " + upload + " of transaction " + transaction.id()
                                + " is not finished. Finish it or cancel it.");
            }
        }
        return finished;
    }

    /** A repeated commit is accepted if the uploads that were committed are those that were confirmed. */
    private static void requireConfirmed(Transaction now, Decision decision) {
        List<Phase> states = now.state() == Phase.COMMITTED
                ? List.of(Phase.OPEN, Phase.PREPARED, Phase.COMMITTED)
                : List.of(now.state());
        if (decision.confirmation() != null
                && states.stream()
                        .map(state -> new Transaction(
                                now.id(), state, now.xid(), now.sender(), now.createdAt(), now.messages()))
                        .noneMatch(seen -> seen.confirmation().equals(decision.confirmation()))) {
            throw new ProblemException(
                    ErrorCode.STALE_CONFIRMATION,
                    "Nothing was done, because transaction " + now.id() + " has changed since it was confirmed. It is "
                            + now.state() + " and has " + uploadCount(now) + ".");
        }
    }

    /**
     * Moves the transaction to its final state. An operator's decision is also recorded in the journal. A decision is
     * an operator's if it has a confirmation, or comes from a token other than the sender's.
     */
    private Transaction settle(Transaction transaction, Phase state, Decision decision) {
        if (decision.confirmation() != null || !Objects.equals(decision.token(), transaction.sender())) {
            String text = "The " + transaction.state() + " transaction " + transaction.id()
                    + (transaction.sender() == null ? "" : " of " + transaction.sender()) + ", with "
                    + uploadCount(transaction) + ", was " + (state == Phase.COMMITTED ? "committed" : "rolled back")
                    + " by " + decision.actor() + ".";
            events.add(List.of(new JournalEntry(JournalTopics.NODE, "warn", text)
                    .time(clock.instant())
                    .step("transaction-" + state)
                    .actor(decision.actor())
                    .counts(Map.of("uploads", (long) transaction.messages().size()))));
        }
        onSettled.accept(transaction.id(), state);
        return move(transaction, state);
    }

    private static String uploadCount(Transaction transaction) {
        int count = transaction.messages().size();
        return count + (count == 1 ? " upload" : " uploads");
    }

    private Transaction move(Transaction transaction, Phase state) {
        transactions.setState(transaction.id(), state, clock.instant());
        return transactions.lock(transaction.id()).orElseThrow();
    }

    private final class Commit implements UploadOperation {
        private final UUID id;
        private final Decision decision;
        private final Consumer<List<CompletedDraft>> alsoCommit;
        private @Nullable Transaction result;

        Commit(UUID id, Decision decision, Consumer<List<CompletedDraft>> alsoCommit) {
            this.alsoCommit = alsoCommit;
            this.id = id;
            this.decision = decision;
        }

        @Override
        public boolean write() {
            return true;
        }

        @Override
        public DraftBatch record() {
            result = lockUnless(id, Phase.ROLLED_BACK, "cannot be committed");
            requireConfirmed(result, decision);
            if (result.state() == Phase.COMMITTED) {
                return DraftBatch.NONE;
            }
            DraftBatch batch = new DraftBatch(id, uploads(result));
            result = settle(result, Phase.COMMITTED, decision);
            alsoCommit.accept(batch.drafts());
            return batch;
        }
    }
}
