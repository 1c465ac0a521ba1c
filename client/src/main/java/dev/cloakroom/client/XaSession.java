package dev.cloakroom.client;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * An {@link XAResource} that makes uploads part of your own JTA transaction. Get one from {@link Cloakroom#xaSession}.
 * A session serves one transaction at a time.
 *
 * <p>Also register a session with your transaction manager's recovery. Any session for the same node can be used for
 * that.
 *
 * <pre>{@code
 * XaSession session = cloakroom.xaSession();
 * manager.getTransaction().enlistResource(session);
 * session.send("default", Parcel.of(file));
 * }</pre>
 */
public final class XaSession implements XAResource {
    private final Transport transport;
    private final TransactionClient transactions;
    private final Map<BranchId, OpenTransaction> branches = new ConcurrentHashMap<>();
    private volatile @Nullable OpenTransaction current;
    private volatile int timeoutSeconds;

    XaSession(Transport transport) {
        this.transport = transport;
        this.transactions = new TransactionClient(transport);
    }

    /**
     * Uploads a payload to an inbox within the current transaction, and resumes like {@link Cloakroom#send}. If the
     * upload fails, the transaction can only roll back.
     *
     * @return the id that the message will have after the commit
     * @throws IllegalStateException if the session is not enlisted in a transaction
     */
    public UUID send(String inbox, Parcel parcel) throws IOException {
        OpenTransaction branch = current;
        if (branch == null) {
            throw new IllegalStateException("The session is not enlisted, or its transaction has ended or timed out");
        }
        return branch.send(inbox, parcel);
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        BranchId id = BranchId.of(xid);
        if (current != null) {
            throw new XAException(XAException.XAER_PROTO);
        }
        if (flags == TMNOFLAGS) {
            Duration idleTimeout = timeoutSeconds > 0 ? Duration.ofSeconds(timeoutSeconds) : Cloakroom.IDLE_TIMEOUT;
            branches.put(
                    id,
                    new OpenTransaction(
                            transport,
                            call(() -> transactions.open(id.toString(), idleTimeout))
                                    .id()));
        }
        current = startedBranch(id);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        OpenTransaction branch = startedBranch(BranchId.of(xid));
        if (flags == TMFAIL) {
            branch.setRollbackOnly();
        }
        if (branch.equals(current)) {
            current = null;
        }
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        OpenTransaction branch = startedBranch(BranchId.of(xid));
        vote(xid, branch::prepare);
        return XA_OK;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        if (onePhase) {
            vote(xid, startedBranch(BranchId.of(xid))::commit);
        } else {
            settle(xid, "commit", XAException.XA_HEURRB);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        settle(xid, "rollback", XAException.XA_HEURCOM);
    }

    /** Returns the prepared branches of all applications that use the node, not only those of this session. */
    @Override
    public Xid[] recover(int flags) throws XAException {
        if ((flags & TMSTARTRSCAN) == 0) {
            return new Xid[0];
        }
        return call(() -> transactions.list(Transaction.Phase.PREPARED)).stream()
                .flatMap(prepared -> BranchId.parse(String.valueOf(prepared.xid())).stream())
                .toArray(Xid[]::new);
    }

    /** Does nothing, because the node keeps no record that it must be told to forget. */
    @Override
    public void forget(Xid xid) {}

    @Override
    public boolean isSameRM(XAResource other) {
        return equals(other);
    }

    @Override
    public int getTransactionTimeout() {
        return timeoutSeconds;
    }

    /**
     * Sets the idle timeout of the branches that start after this call. The node uses it to roll back a branch whose
     * application crashed before prepare. The default is one day.
     */
    @Override
    public boolean setTransactionTimeout(int seconds) {
        timeoutSeconds = seconds;
        return true;
    }

    private OpenTransaction startedBranch(BranchId id) throws XAException {
        return Optional.ofNullable(branches.get(id)).orElseThrow(() -> new XAException(XAException.XAER_NOTA));
    }

    /**
     * Runs a prepare or a one-phase commit. If the node rejects it, this rolls the branch back, because the transaction
     * manager makes no further call for a branch that votes no.
     */
    private void vote(Xid xid, Backoff.Call<Transaction> action) throws XAException {
        try {
            action.run();
        } catch (IOException e) {
            throw failure(XAException.XAER_RMFAIL, e);
        } catch (ProblemException e) {
            rollback(xid);
            throw failure(XAException.XA_RBROLLBACK, e);
        } finally {
            branches.remove(BranchId.of(xid));
        }
    }

    /**
     * Commits or rolls back a branch. If an operator has already done the opposite, it throws an {@link XAException}
     * with {@code heuristicCode}.
     */
    private void settle(Xid xid, String action, int heuristicCode) throws XAException {
        BranchId id = BranchId.of(xid);
        if (Objects.equals(branches.remove(id), current)) {
            current = null;
        }
        Transaction found = call(() -> transport.retry(() -> transactions.findByXid(id.toString())))
                .orElseThrow(() -> new XAException(XAException.XAER_NOTA));
        if (action.equals("commit") && found.state() == Transaction.Phase.OPEN) {
            throw new XAException(XAException.XAER_PROTO);
        }
        try {
            transactions.perform(found.id(), action);
        } catch (IOException | ProblemException e) {
            throw failure(
                    e instanceof ProblemException error && error.is(ErrorCode.WRONG_STATE)
                            ? heuristicCode
                            : XAException.XAER_RMFAIL,
                    e);
        }
    }

    private static <T> T call(Backoff.Call<T> call) throws XAException {
        try {
            return call.run();
        } catch (IOException | ProblemException e) {
            throw failure(XAException.XAER_RMFAIL, e);
        }
    }

    private static XAException failure(int code, Exception cause) {
        XAException failure = new XAException(cause.getMessage());
        failure.errorCode = code;
        failure.initCause(cause);
        return failure;
    }
}
