package dev.cloakroom.xa;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.XAConnection;
import org.postgresql.core.BaseConnection;

/**
 * A PostgreSQL database that an outlet writes to. It may be the catalog's own database. Each use opens its own
 * connection, so a long load takes none from the catalog's pools.
 */
public final class TargetDatabase implements AutoCloseable {
    /**
     * Session settings. Without them, notices would accumulate in memory, PostgreSQL would guess what 03/04/2026 means
     * in an array or a range, and a user named cloakroom would create its tables in the catalog's schema.
     */
    private static final String SESSION_SETTINGS = ConnectionPools.DURABLE_SESSION_SETTINGS + """
            ; SET client_min_messages = error; SET datestyle = 'ISO, YMD';
            SELECT set_config('search_path', 'public', false) WHERE current_schema() = 'cloakroom'""";

    private final ConnectionPools database;
    private final XaCoordinator coordinator;
    private final Recovery.Registration registration;

    /** Registers the database for recovery. It does not connect yet. */
    public TargetDatabase(String outlet, ConnectionPools database, XaCoordinator coordinator) {
        this.database = database;
        this.coordinator = coordinator;
        this.registration = coordinator
                .recovery()
                .register(
                        "the database of outlet " + outlet,
                        () -> connect((xaConnection, connection) -> new Recovery.ResourceConnection(
                                resourceName(connection), xaConnection.getXAResource(), xaConnection::close)));
    }

    /** An XA connection, and its handle for statements. */
    record Session(XAConnection xaConnection, Connection connection) implements AutoCloseable {
        @Override
        public void close() {
            try {
                xaConnection.close();
            } catch (SQLException e) {
                // The connection is already broken, which does not affect the work that was done on it.
            }
        }
    }

    private interface ConnectionCallback<T> {
        T apply(XAConnection xaConnection, Connection connection) throws SQLException;
    }

    /**
     * Opens a connection outside any transaction. It is the physical connection, so closing it ends the session. Closing
     * an XA connection's handle would not.
     */
    public Connection connect() throws SQLException {
        return connect((xaConnection, handle) -> handle.unwrap(BaseConnection.class));
    }

    /** Joins the thread's transaction, which closes the branch when it ends. */
    public EarlyPrepareXaResource begin() throws SQLException {
        return connect((xaConnection, connection) -> {
            if (queryString(connection, "SHOW max_prepared_transactions").equals("0")) {
                throw new SQLException(
                        "prepared transactions are disabled. Set its max_prepared_transactions to 16 or more, and restart it");
            }
            EarlyPrepareXaResource branch = new EarlyPrepareXaResource(new Session(xaConnection, connection));
            coordinator.enlistFirst(resourceName(connection), branch);
            branch.begin();
            return branch;
        });
    }

    /** Recovery stops using this login once the database has nothing left to settle. */
    @Override
    public void close() {
        registration.retire();
    }

    private <T> T connect(ConnectionCallback<T> callback) throws SQLException {
        XAConnection xaConnection = database.connect();
        try {
            Connection connection = xaConnection.getConnection();
            try (Statement statement = connection.createStatement()) {
                statement.execute(SESSION_SETTINGS);
            }
            return callback.apply(xaConnection, connection);
        } catch (SQLException | RuntimeException e) {
            xaConnection.close();
            throw e;
        }
    }

    /**
     * Returns the XA resource name, which identifies the database and the user. Another database may later have the
     * same URL, and the driver lists only the branches of the current user.
     */
    private static String resourceName(Connection connection) throws SQLException {
        return queryString(
                connection,
                "SELECT 'table in ' || system_identifier || '/' || oid || '/' || current_user FROM pg_control_system(), pg_database WHERE datname = current_database()");
    }

    private static String queryString(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getString(1);
        }
    }
}
