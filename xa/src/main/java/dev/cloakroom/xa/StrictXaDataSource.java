package dev.cloakroom.xa;

import java.sql.SQLException;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.xa.PGXAConnection;
import org.postgresql.xa.PGXADataSource;

/**
 * PostgreSQL's XA data source, but one that votes no after a failed statement. The server answers {@code PREPARE
 * TRANSACTION} in a failed transaction by rolling back without an error, and the other branches would then commit.
 * Public only because the pool makes it by reflection.
 */
public final class StrictXaDataSource extends PGXADataSource {

    public StrictXaDataSource() {
        // Defaults, which the URL can overrule. No statement of ours takes longer as a payload grows.
        setApplicationName("cloakroom");
        setSocketTimeout(60);
        setTcpKeepAlive(true);
    }

    @Override
    public XAConnection getXAConnection(@Nullable String user, @Nullable String password) throws SQLException {
        BaseConnection connection = getConnection(user, password).unwrap(BaseConnection.class);
        return new PGXAConnection(connection) {
            @Override
            public void end(Xid xid, int flags) throws XAException {
                super.end(xid, flags);
                if (flags == TMSUCCESS && connection.getTransactionState() == TransactionState.FAILED) {
                    throw new XAException(XAException.XA_RBROLLBACK);
                }
            }
        };
    }
}
