package dev.cloakroom.xa;

import java.util.concurrent.atomic.AtomicBoolean;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * The catalog's branch. The transaction log is in the same database, and {@code COMMIT PREPARED} flushes all that was
 * written before it. So if no other branch commits before this one, the decision needs no sync of its own.
 */
final class CatalogXaResource extends NamedXaResource {
    private final TransactionLog log;
    private final AtomicBoolean hasFirstBranch;
    private final String transactionId;

    CatalogXaResource(XAResource connection, XaCoordinator coordinator) {
        super(ConnectionPools.RESOURCE_NAME, connection);
        this.log = coordinator.log();
        this.hasFirstBranch = coordinator.hasFirstBranch();
        this.transactionId = coordinator.transactionId();
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        int vote = super.prepare(xid);
        if (vote == XA_OK && !hasFirstBranch.get()) {
            log.deferSync(transactionId);
        }
        return vote;
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        try {
            super.commit(xid, onePhase);
        } catch (XAException e) {
            // Narayana goes on to commit the broker's branch, but the database may have crashed and lost the decision.
            log.syncDeferred(transactionId);
            throw e;
        } finally {
            log.forgetDeferred(transactionId);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        log.forgetDeferred(transactionId);
        super.rollback(xid);
    }
}
