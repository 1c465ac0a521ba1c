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
 * Makes uploads a branch of your own JTA transaction. A session serves one transaction at a time. Give your
 * transaction manager's recovery a session too: any for the same node will do.
 *
 * <pre>{@code
 * XaSession session = cloakroom.xaSession();
 * manager.getTransaction().enlistResource(session);
 * session.send("default", Parcel.of(file));
 * }</pre>
 */
public final class XaSession implements XAResource {
    private final Transport transport;
    private final Transactions transactions;
    private final Map<BranchId, OpenTransaction> branches = new ConcurrentHashMap<>();
    private volatile @Nullable OpenTransaction current;
    private volatile int timeoutSeconds;

    XaSession(Transport transport) {
        this.transport = transport;
        this.transactions = new Transactions(transport);
    }

    /**
     * Streams a payload into an inbox, as {@link Cloakroom#send} does. After a failure, the transaction rolls back.
     *
     * @return the id that its message will have
     * @throws IllegalStateException unless the session is enlisted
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
        current = begun(id);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        OpenTransaction branch = begun(BranchId.of(xid));
        if (flags == TMFAIL) {
            branch.spoil();
        }
        if (branch.equals(current)) {
            current = null;
        }
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        OpenTransaction branch = begun(BranchId.of(xid));
        vote(xid, branch::prepare);
        return XA_OK;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        if (onePhase) {
            vote(xid, begun(BranchId.of(xid))::commit);
        } else {
            settle(xid, "commit", XAException.XA_HEURRB);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        settle(xid, "rollback", XAException.XA_HEURCOM);
    }

    /** The prepared branches of every application that uses the node. */
    @Override
    public Xid[] recover(int flags) throws XAException {
        if ((flags & TMSTARTRSCAN) == 0) {
            return new Xid[0];
        }
        return call(() -> transactions.all(Transaction.Phase.PREPARED)).stream()
                .flatMap(prepared -> BranchId.parse(String.valueOf(prepared.xid())).stream())
                .toArray(Xid[]::new);
    }

    /** The node keeps nothing that waits for this. */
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

    /** It becomes the idle timeout of the branch, so that the node drops one whose application has died unprepared. */
    @Override
    public boolean setTransactionTimeout(int seconds) {
        timeoutSeconds = seconds;
        return true;
    }

    private OpenTransaction begun(BranchId id) throws XAException {
        return Optional.ofNullable(branches.get(id)).orElseThrow(() -> new XAException(XAException.XAER_NOTA));
    }

    /** A branch that votes no hears no more, so it rolls itself back. */
    private void vote(Xid xid, Backoff.Call<Transaction> step) throws XAException {
        try {
            step.run();
        } catch (IOException e) {
            throw failure(XAException.XAER_RMFAIL, e);
        } catch (ProblemException e) {
            rollback(xid);
            throw failure(XAException.XA_RBROLLBACK, e);
        } finally {
            branches.remove(BranchId.of(xid));
        }
    }

    /** An operator may have settled it the other way, which is a heuristic outcome. */
    private void settle(Xid xid, String step, int ifOtherwise) throws XAException {
        BranchId id = BranchId.of(xid);
        if (Objects.equals(branches.remove(id), current)) {
            current = null;
        }
        Transaction found = call(() -> transport.persist(() -> transactions.withXid(id.toString())))
                .orElseThrow(() -> new XAException(XAException.XAER_NOTA));
        if (step.equals("commit") && found.state() == Transaction.Phase.OPEN) {
            throw new XAException(XAException.XAER_PROTO);
        }
        try {
            transactions.take(found.id(), step);
        } catch (IOException | ProblemException e) {
            throw failure(
                    e instanceof ProblemException refusal && refusal.is(ErrorCode.WRONG_STATE)
                            ? ifOtherwise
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
