package dev.cloakroom.xa;

import java.sql.SQLException;
import java.util.Map;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.xa.PGXAConnection;
import org.postgresql.xa.PGXADataSource;

/**
 * A PostgreSQL XA data source whose branches vote to roll back after a failed statement. In a failed transaction, the
 * server answers {@code PREPARE TRANSACTION} by rolling back without an error, and the other branches would then
 * commit. This class is public only because the pool creates it by reflection.
 */
public final class PostgresXaDataSource extends PGXADataSource {

    /**
     * If the URL lists several hosts, the driver uses the writable one. A host that is down delays a connection briefly
     * and rarely. The long recheck interval is safe because the driver tries all hosts again when none is left. The
     * socket timeout is safe because none of our statements takes longer as a payload grows.
     */
    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            Map.entry("targetServerType", "primary"),
            Map.entry("connectTimeout", "3"),
            Map.entry("hostRecheckSeconds", "300"),
            Map.entry("socketTimeout", "60"),
            Map.entry("socketFactory", WriteTimeoutSocketFactory.class.getName()),
            Map.entry("tcpKeepAlive", "true"));

    public PostgresXaDataSource() {
        setApplicationName("cloakroom " + NodeInstanceId.PROCESS_ID);
    }

    /** Adds the defaults to the URL, because the driver does not let a URL override a property that has been set. */
    @Override
    public void setUrl(String url) {
        StringBuilder fullUrl = new StringBuilder(url);
        DEFAULTS.forEach((name, value) -> {
            if (!url.matches(".*[?&]" + name + "=.*")) {
                fullUrl.append(fullUrl.indexOf("?") < 0 ? '?' : '&')
                        .append(name)
                        .append('=')
                        .append(value);
            }
        });
        super.setUrl(fullUrl.toString());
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
