package dev.cloakroom.xa;

import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.FirstResource;
import org.jboss.tm.XAResourceWrapper;

/**
 * Gives an XA resource a name, and reports its failures as retryable.
 *
 * <p>Drivers report a lost connection or a server shutdown with several error codes. Narayana treats most of them as a
 * heuristic outcome and abandons the transaction. None of our resources makes heuristic decisions, so a failure is
 * reported as {@code XAER_RMFAIL}. Recovery later asks the resource for the state of the branch.
 */
class NamedXaResource implements XAResourceWrapper {
    private final String name;
    private final XAResource resource;

    NamedXaResource(String name, XAResource resource) {
        this.name = name;
        this.resource = resource;
    }

    /** A branch that commits before the others. */
    static final class CommitsFirst extends NamedXaResource implements FirstResource {
        CommitsFirst(String name, XAResource resource) {
            super(name, resource);
        }
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        resource.start(xid, flags);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        try {
            resource.end(xid, flags);
        } catch (XAException | RuntimeException e) {
            throw rolledBackOrFailed(e);
        }
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        try {
            return resource.prepare(xid);
        } catch (XAException | RuntimeException e) {
            throw rolledBackOrFailed(e);
        }
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        try {
            resource.commit(xid, onePhase);
        } catch (XAException | RuntimeException e) {
            // A one-phase commit has no other branch and no log record, so its failure is reported to the caller.
            throw failure(onePhase ? XAException.XAER_RMERR : XAException.XAER_RMFAIL, e);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        try {
            resource.rollback(xid);
        } catch (XAException | RuntimeException e) {
            if (!(e instanceof XAException xa && xa.errorCode == XAException.XAER_NOTA)) {
                throw rolledBackOrFailed(e);
            }
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return resource.recover(flags);
    }

    @Override
    public void forget(Xid xid) throws XAException {
        resource.forget(xid);
    }

    @Override
    public boolean isSameRM(XAResource other) {
        return other == this;
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return resource.getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return resource.setTransactionTimeout(seconds);
    }

    @Override
    public XAResource getResource() {
        return resource;
    }

    @Override
    public String getJndiName() {
        return name;
    }

    @Override
    public String getProductName() {
        return "Cloakroom";
    }

    @Override
    public String getProductVersion() {
        return "";
    }

    @Override
    public String toString() {
        return name;
    }

    final XAException rolledBackOrFailed(Exception e) {
        if (e instanceof XAException xa
                && xa.errorCode >= XAException.XA_RBBASE
                && xa.errorCode <= XAException.XA_RBEND) {
            return failure(XAException.XA_RBROLLBACK, e);
        }
        return failure(XAException.XAER_RMFAIL, e);
    }

    private XAException failure(int code, Exception cause) {
        XAException failure = new XAException(name + " failed");
        failure.errorCode = code;
        failure.initCause(cause);
        return failure;
    }
}
