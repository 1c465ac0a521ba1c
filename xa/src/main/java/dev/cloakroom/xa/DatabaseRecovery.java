package dev.cloakroom.xa;

import com.arjuna.ats.jta.xa.XidImple;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Settles the prepared branches in the catalog's database without a coordinator. A prepared branch keeps its table
 * locks, so it would block a migration indefinitely, and ordinary recovery starts only after the migration.
 *
 * <p>Decisions stay in the log, so ordinary recovery still finishes their other branches. Until then no route acts on
 * them.
 */
public final class DatabaseRecovery {
    private DatabaseRecovery() {}

    /** Commits or rolls back each branch of a node that has been fenced, as the transaction log says. */
    public static void settle(ConnectionPools database, DataSource plain, String catalogId) throws SQLException {
        TransactionLog log = new TransactionLog(NodeInstanceId.ofThisProcess(catalogId), plain, () -> {});
        XAConnection connection = database.connect();
        try {
            XAResource resource = connection.getXAResource();
            for (Xid branch : resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
                Optional<NodeInstanceId> owner = NodeInstanceId.of(branch);
                if (owner.isPresent() && log.hasEnded(owner.get())) {
                    finish(
                            resource,
                            branch,
                            log.contains(
                                    new XidImple(branch).getTransactionUid().stringForm()));
                }
            }
        } catch (XAException e) {
            throw new SQLException("A prepared transaction cannot be settled before the upgrade", e);
        } finally {
            connection.close();
        }
    }

    private static void finish(XAResource resource, Xid branch, boolean isDecided) throws XAException {
        try {
            if (isDecided) {
                resource.commit(branch, false);
            } else {
                resource.rollback(branch);
            }
        } catch (XAException e) {
            // A table outlet that logs in as another user locks no catalog table, and recovers its own branches later.
            if (!(e.getCause() instanceof SQLException cause && "42501".equals(cause.getSQLState()))) {
                throw e;
            }
        }
    }
}
