package dev.cloakroom.xa;

import java.io.IOException;
import java.util.concurrent.Callable;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * An XA resource whose calls have a time limit. A timeout is reported as {@code XAER_RMFAIL}: the outcome is unknown,
 * and recovery later asks for the state of the branch. The wrapped resource must allow calls from any thread.
 */
public final class TimeLimitedXaResource implements XAResource {
    private final XAResource resource;
    private final TimeLimiter limiter;

    public TimeLimitedXaResource(XAResource resource, TimeLimiter limiter) {
        this.resource = resource;
        this.limiter = limiter;
    }

    @Override
    public int prepare(Xid xid) throws XAException {
        return call(() -> resource.prepare(xid));
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        run(() -> resource.commit(xid, onePhase));
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        run(() -> resource.rollback(xid));
    }

    @Override
    public void forget(Xid xid) throws XAException {
        run(() -> resource.forget(xid));
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return call(() -> resource.recover(flags));
    }

    @Override
    public void start(Xid xid, int flags) throws XAException {
        resource.start(xid, flags);
    }

    @Override
    public void end(Xid xid, int flags) throws XAException {
        resource.end(xid, flags);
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

    private void run(TimeLimiter.Action action) throws XAException {
        call(() -> {
            action.run();
            return true;
        });
    }

    private <T> T call(Callable<T> work) throws XAException {
        try {
            return limiter.call(work);
        } catch (IOException e) {
            if (e.getCause() instanceof XAException own) {
                throw own;
            }
            XAException failure = new XAException(XAException.XAER_RMFAIL);
            failure.initCause(e);
            throw failure;
        }
    }
}
