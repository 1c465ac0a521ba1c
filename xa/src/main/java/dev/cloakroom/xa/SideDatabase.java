package dev.cloakroom.xa;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.XAConnection;

/**
 * A PostgreSQL that is a destination, which may be the catalog's own. Each use has a connection of its own, so a long one
 * takes none from the catalog.
 */
public final class SideDatabase implements AutoCloseable {
    /** A user named cloakroom would otherwise put its tables among the catalog's. Notices would pile up in memory. In an
     * array or a range, 03/04/2026 would be guessed at. */
    private static final String SESSION = Database.DURABLE + """
            ; SET client_min_messages = error; SET datestyle = 'ISO, YMD';
            SELECT set_config('search_path', 'public', false) WHERE current_schema() = 'cloakroom'""";

    private final Database database;
    private final Coordinator coordinator;
    private final Recovery.Registration registration;

    /** Registers it for recovery, and does not yet connect. */
    public SideDatabase(String outlet, Database database, Coordinator coordinator) {
        this.database = database;
        this.coordinator = coordinator;
        this.registration = coordinator
                .recovery()
                .register(
                        "the database of outlet " + outlet,
                        () -> connect((link, connection) ->
                                new Recovery.Link(nameOf(connection), link.getXAResource(), link::close)));
    }

    /** A connection outside any transaction. */
    public record Session(XAConnection link, Connection connection) implements AutoCloseable {
        @Override
        public void close() {
            try {
                link.close();
            } catch (SQLException e) {
                // It is broken already, and what was done through it stands.
            }
        }
    }

    private interface Taker<T> {
        T take(XAConnection link, Connection connection) throws SQLException;
    }

    public Session connect() throws SQLException {
        return connect(Session::new);
    }

    /** Joins the thread's transaction, which closes the branch when it ends. */
    public SideBranch begin() throws SQLException {
        return connect((link, connection) -> {
            if (value(connection, "SHOW max_prepared_transactions").equals("0")) {
                throw new SQLException(
                        "it takes no prepared transactions. Set its max_prepared_transactions to 16 or more, and restart it");
            }
            SideBranch branch = new SideBranch(new Session(link, connection));
            coordinator.enlistFirst(nameOf(connection), branch);
            branch.begin();
            return branch;
        });
    }

    /** Recovery stops using this login once the database has nothing left to settle. */
    @Override
    public void close() {
        registration.retire();
    }

    private <T> T connect(Taker<T> taker) throws SQLException {
        XAConnection link = database.connect();
        try {
            Connection connection = link.getConnection();
            try (Statement statement = connection.createStatement()) {
                statement.execute(SESSION);
            }
            return taker.take(link, connection);
        } catch (SQLException | RuntimeException e) {
            link.close();
            throw e;
        }
    }

    /** Another database at the same URL has another name, and so has another user, to whom the driver lists no branch of this one. */
    private static String nameOf(Connection connection) throws SQLException {
        return value(
                connection,
                "SELECT 'table in ' || system_identifier || '/' || oid || '/' || current_user FROM pg_control_system(), pg_database WHERE datname = current_database()");
    }

    private static String value(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getString(1);
        }
    }
}
