package dev.cloakroom.xa;

import com.arjuna.ats.jta.recovery.XAResourceOrphanFilter;
import java.sql.SQLException;
import java.util.Optional;
import javax.transaction.xa.Xid;

/**
 * Lets recovery roll back a branch of this life, or of one that is over. It must be asked before the log is: only once a
 * life is over does the lack of a decision mean that there will be none.
 */
record Orphans(TransactionLog log) implements XAResourceOrphanFilter {
    @Override
    public Vote checkXid(Xid branch) {
        Optional<Life> owner = Life.of(branch);
        try {
            return owner.isPresent() && (owner.get().equals(log.life()) || log.isOver(owner.get()))
                    ? Vote.ROLLBACK
                    : Vote.LEAVE_ALONE;
        } catch (SQLException e) {
            return Vote.LEAVE_ALONE;
        }
    }
}
