package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.Transaction.Phase;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Transactions;
import dev.cloakroom.sql.Whole;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The transactions that senders control. Every step is safe to repeat, and refuses with a {@link ProblemException}. */
public final class ClientTransactions {
    private static final int PAGE = 100;

    private final ReceiveRoute route;
    private final Services services;
    private final Transactions transactions;

    public ClientTransactions(ReceiveRoute route, Services services) {
        this.route = route;
        this.services = services;
        this.transactions = services.catalog().transactions();
    }

    /** Opens one, or returns the unsettled one that has the xid. */
    public Transaction open(@Nullable String token, @Nullable String xid, Duration idleTimeout) {
        return find(transactions.open(token, xid, idleTimeout, services.now()));
    }

    public Transaction find(UUID id) {
        return transactions.find(id).orElseThrow(() -> unknown(id));
    }

    /** Promises that a commit will succeed. The drafts were synced as they were finished, so the vote is one row. */
    public Transaction prepare(UUID id) {
        return services.coordinator().call(() -> {
            Transaction transaction = lockUnless(id, Phase.ROLLED_BACK, "cannot be prepared");
            if (transaction.state() != Phase.OPEN) {
                return transaction;
            }
            for (Whole upload : uploads(transaction)) {
                Uncheck.run(() -> services.staging()
                        .requireDraft(upload.draft(), upload.sums().size()));
            }
            return move(transaction, Phase.PREPARED);
        });
    }

    /** Makes messages of all its uploads, in one XA transaction. */
    public Transaction commit(UUID id) {
        Commit commit = new Commit(id);
        route.run(commit, "The commit failed");
        return requireNonNull(commit.result);
    }

    public Transaction rollback(UUID id) {
        return services.coordinator()
                .call(() -> move(lockUnless(id, Phase.COMMITTED, "cannot be rolled back"), Phase.ROLLED_BACK));
    }

    /** Rolls back the open ones that have had no byte for their idle timeout. */
    public void expireIdle() {
        for (int count = PAGE; count == PAGE; ) {
            count = services.coordinator().call(() -> {
                List<UUID> idle = transactions.lockIdle(services.now(), PAGE);
                idle.forEach(id -> transactions.move(id, Phase.ROLLED_BACK, services.now()));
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
                                ? ". That was asked for, or its idleTimeout ran out."
                                : "."));
    }

    private Transaction lockUnless(UUID id, Phase excluded, String consequence) {
        Transaction transaction = transactions.lock(id).orElseThrow(() -> unknown(id));
        if (transaction.state() == excluded) {
            throw wrongState(transaction, "it " + consequence);
        }
        return transaction;
    }

    /** All that it has, or else a refusal that names one that is unfinished. */
    private List<Whole> uploads(Transaction transaction) {
        List<Whole> finished = services.catalog().uploads().finishedIn(transaction.id());
        Set<UUID> ids = finished.stream().map(Whole::id).collect(toSet());
        for (UUID upload : transaction.messages()) {
            if (!ids.contains(upload)) {
                throw new ProblemException(
                        ErrorCode.TRANSACTION_BUSY,
                        "Upload " + upload + " of transaction " + transaction.id()
                                + " is not finished. Finish it, or give it up.");
            }
        }
        return finished;
    }

    private Transaction move(Transaction transaction, Phase state) {
        transactions.move(transaction.id(), state, services.now());
        return transactions.lock(transaction.id()).orElseThrow();
    }

    private final class Commit implements Reception {
        private final UUID id;
        private @Nullable Transaction result;

        Commit(UUID id) {
            this.id = id;
        }

        @Override
        public boolean write() {
            return true;
        }

        @Override
        public Batch record() {
            result = lockUnless(id, Phase.ROLLED_BACK, "cannot be committed");
            if (result.state() == Phase.COMMITTED) {
                return Batch.NONE;
            }
            Batch batch = new Batch(id, uploads(result));
            result = move(result, Phase.COMMITTED);
            return batch;
        }
    }
}
