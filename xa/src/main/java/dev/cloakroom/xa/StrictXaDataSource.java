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
 * PostgreSQL's XA data source, but one that votes no after a failed statement. The server answers {@code PREPARE
 * TRANSACTION} in a failed transaction by rolling back without an error, and the other branches would then commit.
 * Public only because the pool makes it by reflection.
 */
public final class StrictXaDataSource extends PGXADataSource {

    /**
     * Of several hosts it takes the one that can be written to. One that is down holds it up briefly and seldom, since the
     * driver asks all again when none is left. No statement of ours takes longer as a payload grows.
     */
    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            Map.entry("targetServerType", "primary"),
            Map.entry("connectTimeout", "3"),
            Map.entry("hostRecheckSeconds", "300"),
            Map.entry("socketTimeout", "60"),
            Map.entry("socketFactory", WriteTimeoutSocketFactory.class.getName()),
            Map.entry("tcpKeepAlive", "true"));

    public StrictXaDataSource() {
        setApplicationName("cloakroom " + Life.PROCESS);
    }

    /** The driver lets a URL overrule nothing that has been set, so the defaults go into it. */
    @Override
    public void setUrl(String url) {
        StringBuilder whole = new StringBuilder(url);
        DEFAULTS.forEach((name, value) -> {
            if (!url.matches(".*[?&]" + name + "=.*")) {
                whole.append(whole.indexOf("?") < 0 ? '?' : '&')
                        .append(name)
                        .append('=')
                        .append(value);
            }
        });
        super.setUrl(whole.toString());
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
