package dev.cloakroom.xa;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A branch in a destination's database, which is prepared as soon as its work is done. Any rejection by the database
 * therefore comes while the transaction can still commit without this branch. If a prepare that seemed to fail did
 * succeed, no decision names the branch, and recovery rolls it back.
 */
public final class EarlyPrepareXaResource implements XAResource {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyPrepareXaResource.class);

    private final TargetDatabase.Session session;
    private final XAResource database;
    private @Nullable Xid xid;
    private boolean isPrepared;

    EarlyPrepareXaResource(TargetDatabase.Session session) throws SQLException {
        this.session = session;
        this.database = session.xaConnection().getXAResource();
    }

    public Connection connection() {
        return session.connection();
    }

    /** Ends the work and prepares the branch. The work then takes effect if the thread's transaction commits. */
    public void prepareEarly() throws SQLException {
        try {
            database.end(xid, TMSUCCESS);
            database.prepare(xid);
            isPrepared = true;
        } catch (XAException e) {
            throw cause(e);
        }
    }

    /** Rolls back the work. The thread's transaction can still commit without it. */
    public void discard() {
        try {
            rollback(requireNonNull(xid));
        } catch (XAException e) {
            LOG.debug("Recovery will roll the branch back", e);
        }
    }

    /**
     * Starts the branch in the database. This is separate from enlisting, which a destination's failure must not break.
     */
    void begin() throws SQLException {
        try {
            database.start(xid, TMNOFLAGS);
        } catch (XAException e) {
            throw cause(e);
        }
    }

    @Override
    public void start(Xid branch, int flags) {
        xid = branch;
    }

    @Override
    public int prepare(Xid branch) {
        if (isPrepared) {
            return XA_OK;
        }
        session.close();
        return XA_RDONLY;
    }

    @Override
    public void commit(Xid branch, boolean onePhase) throws XAException {
        try {
            if (isPrepared) {
                database.commit(branch, false);
            }
        } finally {
            session.close();
        }
    }

    /** A branch that is not prepared is rolled back by closing its connection. */
    @Override
    public void rollback(Xid branch) throws XAException {
        try {
            if (isPrepared) {
                isPrepared = false;
                database.rollback(branch);
            }
        } finally {
            session.close();
        }
    }

    @Override
    public Xid[] recover(int flags) {
        return new Xid[0];
    }

    @Override
    public void end(Xid branch, int flags) {}

    @Override
    public void forget(Xid branch) {}

    @Override
    public boolean isSameRM(XAResource other) {
        return other == this;
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }

    private static SQLException cause(XAException failure) {
        return failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure);
    }
}
