package dev.cloakroom.xa;

import com.arjuna.ats.jta.recovery.XAResourceOrphanFilter;
import java.sql.SQLException;
import java.util.Optional;
import javax.transaction.xa.Xid;

/**
 * Lets recovery roll back a branch of this node instance, or of one that has ended. This filter must run before the one
 * that checks the log: a missing decision is final only after the instance has ended.
 */
record OrphanFilter(TransactionLog log) implements XAResourceOrphanFilter {
    @Override
    public Vote checkXid(Xid branch) {
        Optional<NodeInstanceId> owner = NodeInstanceId.of(branch);
        try {
            return owner.isPresent() && (owner.get().equals(log.nodeInstanceId()) || log.hasEnded(owner.get()))
                    ? Vote.ROLLBACK
                    : Vote.LEAVE_ALONE;
        } catch (SQLException e) {
            return Vote.LEAVE_ALONE;
        }
    }
}
