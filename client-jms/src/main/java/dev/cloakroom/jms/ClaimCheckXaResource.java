package dev.cloakroom.jms;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Transaction;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Joins the broker's branch and a transaction on the node into one resource. The broker is prepared first and settled
 * last, so its list of prepared branches is all that recovery needs. Payloads are readable before the commit, because the
 * node's transaction decides only their references.
 */
final class ClaimCheckXaResource implements XAResource {
    private final XAResource broker;
    private final PayloadService payloads;

    /** The branches that this wrapper has started, on any of its sessions. */
    private final Map<String, XaBranch> branches;

    private volatile @Nullable XaBranch current;
    private volatile int timeoutSeconds;

    ClaimCheckXaResource(XAResource broker, PayloadService payloads, Map<String, XaBranch> branches) {
        this.broker = broker;
        this.payloads = payloads;
        this.branches = branches;
    }

    @Nullable
    XaBranch current() {
        return current;
    }

    @Override
    public synchronized void start(Xid xid, int flags) throws XAException {
        broker.start(xid, flags);
        Duration idleTimeout = timeoutSeconds > 0 ? Duration.ofSeconds(timeoutSeconds) : Duration.ofDays(1);
        current = branches.computeIfAbsent(XaBranch.nameOf(xid), name -> new XaBranch(payloads, name, idleTimeout));
    }

    @Override
    public synchronized void end(Xid xid, int flags) throws XAException {
        if (Objects.equals(branches.get(XaBranch.nameOf(xid)), current)) {
            current = null;
        }
        broker.end(xid, flags);
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        XaBranch branch = branches.get(XaBranch.nameOf(xid));
        if (branch == null) {
            return broker.prepare(xid);
        }
        addReleases(xid, branch);
        int vote = prepareBroker(xid, branch);
        UUID transaction = branch.transaction();
        if (vote == XA_OK && transaction != null) {
            vote(xid, node -> node.prepare(transaction));
        }
        return vote;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        XaBranch branch = branches.get(XaBranch.nameOf(xid));
        if (onePhase) {
            commitInOnePhase(xid, branch);
            return;
        }
        if (!settleOnNode(xid, branch, true)) {
            broker.rollback(xid);
            onRolledBack(xid);
            throw failure(XAException.XA_HEURRB, "An operator has rolled back the branch in Cloakroom", null);
        }
        broker.commit(xid, false);
        onCommitted(xid);
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        XaBranch branch = branches.get(XaBranch.nameOf(xid));
        // Before prepare, the node need not answer, because its transaction times out.
        if ((branch != null && !branch.mayBePrepared) || settleOnNode(xid, branch, false)) {
            try {
                broker.rollback(xid);
            } finally {
                onRolledBack(xid);
            }
        } else {
            broker.commit(xid, false);
            onCommitted(xid);
            throw failure(XAException.XA_HEURCOM, "The branch was already committed in Cloakroom", null);
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return broker.recover(flags);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        try {
            broker.forget(xid);
        } catch (XAException e) {
            // The broker has no record of a heuristic outcome that this class has reported.
            if (e.errorCode != XAException.XAER_NOTA) {
                throw e;
            }
        }
    }

    @Override
    public boolean isSameRM(XAResource other) throws XAException {
        return other instanceof ClaimCheckXaResource wrapped
                && payloads.equals(wrapped.payloads)
                && broker.isSameRM(wrapped.broker);
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return broker.getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        timeoutSeconds = seconds;
        return broker.setTransactionTimeout(seconds);
    }

    /**
     * The transaction manager logs nothing for one phase, so the node's commit is the decision. After a crash, recovery
     * rolls the broker's branch back, and {@link #rollback} commits it instead if the node has committed.
     */
    private void commitInOnePhase(Xid xid, @Nullable XaBranch branch) throws XAException {
        if (branch != null) {
            addReleases(xid, branch);
        }
        UUID transaction = branch == null ? null : branch.transaction();
        if (branch == null || transaction == null) {
            try {
                broker.commit(xid, true);
                onCommitted(xid);
            } finally {
                branches.remove(XaBranch.nameOf(xid));
            }
        } else if (prepareBroker(xid, branch) == XA_OK) {
            vote(xid, node -> node.commit(transaction));
            broker.commit(xid, false);
            onCommitted(xid);
        }
    }

    private void addReleases(Xid xid, XaBranch branch) throws XAException {
        Exception cause = branch.work.rollbackCause;
        if (cause == null) {
            try {
                branch.addReleases();
                return;
            } catch (IOException | ProblemException e) {
                cause = e;
            }
        }
        rollback(xid);
        throw failure(XAException.XA_RBROLLBACK, cause.getMessage(), cause);
    }

    private int prepareBroker(Xid xid, XaBranch branch) throws XAException {
        branch.mayBePrepared = true;
        try {
            int vote = broker.prepare(xid);
            if (vote == XA_RDONLY) {
                // The broker has nothing to commit, so nothing was sent or consumed.
                onRolledBack(xid);
            }
            return vote;
        } catch (XAException e) {
            if (e.errorCode >= XAException.XA_RBBASE && e.errorCode <= XAException.XA_RBEND) {
                onRolledBack(xid);
            }
            throw e;
        }
    }

    /** Asks the node to prepare or to decide. A refusal rolls the branch back, and no answer leaves it to recovery. */
    private void vote(Xid xid, FollowUpCalls.Call call) throws XAException {
        try {
            call.run(payloads.node);
        } catch (IOException e) {
            throw failure(XAException.XAER_RMFAIL, e.getMessage(), e);
        } catch (ProblemException e) {
            if (!e.is(ErrorCode.WRONG_STATE)) {
                throw failure(XAException.XAER_RMFAIL, e.getMessage(), e);
            }
            rollback(xid);
            throw failure(XAException.XA_RBROLLBACK, e.getMessage(), e);
        }
    }

    /** Returns false if the node's transaction already has the opposite outcome. */
    private boolean settleOnNode(Xid xid, @Nullable XaBranch branch, boolean commits) throws XAException {
        try {
            UUID transaction = branch != null
                    ? branch.transaction()
                    : payloads.node
                            .transactionNamed(XaBranch.nameOf(xid))
                            .map(Transaction::id)
                            .orElse(null);
            if (transaction != null) {
                var unused = commits ? payloads.node.commit(transaction) : payloads.node.rollback(transaction);
            }
            return true;
        } catch (IOException | ProblemException e) {
            if (e instanceof ProblemException refusal && refusal.is(ErrorCode.WRONG_STATE)) {
                return false;
            }
            throw failure(XAException.XAER_RMFAIL, e.getMessage(), e);
        }
    }

    private void onCommitted(Xid xid) {
        XaBranch branch = branches.remove(XaBranch.nameOf(xid));
        if (branch != null) {
            branch.onCommitted();
        }
    }

    private void onRolledBack(Xid xid) {
        XaBranch branch = branches.remove(XaBranch.nameOf(xid));
        if (branch != null) {
            UUID transaction = branch.transaction();
            if (transaction != null) {
                payloads.followUps.run(node -> node.rollback(transaction));
            }
            branch.work.received.forEach(ReceivedReference::onReturned);
        }
    }

    private static XAException failure(int code, @Nullable String message, @Nullable Exception cause) {
        XAException failure = new XAException(message);
        failure.errorCode = code;
        failure.initCause(cause);
        return failure;
    }
}
