package dev.cloakroom.connectors.table;

import dev.cloakroom.contracts.Work;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.outlet.XaDatabase;
import java.io.Closeable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A database whose branches are prepared transactions on plain JDBC connections. They end with {@link #inTransaction}.
 */
final class TestXaDatabase implements XaDatabase {
    private final DatabaseLogin login;
    private final List<PreparedBranch> branches = new CopyOnWriteArrayList<>();

    TestXaDatabase(DatabaseLogin login) {
        this.login = login;
    }

    /** Commits the thread's prepared branches if the work returns, and rolls them back if it throws. */
    void inTransaction(Work work) throws Exception {
        String decision = "ROLLBACK";
        try {
            work.run();
            decision = "COMMIT";
        } finally {
            for (PreparedBranch branch : branches) {
                if (branch.thread.equals(Thread.currentThread())) {
                    branch.end(decision);
                }
            }
        }
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(login.url(), login.user(), login.password());
    }

    @Override
    public Branch begin() throws SQLException {
        PreparedBranch branch = new PreparedBranch(connect());
        branches.add(branch);
        return branch;
    }

    @Override
    public Closeable reserve(long bytes) {
        return () -> {};
    }

    private final class PreparedBranch implements Branch {
        private final Thread thread = Thread.currentThread();
        private final UUID id = UUID.randomUUID();
        private final Connection connection;
        private boolean isPrepared;

        PreparedBranch(Connection connection) throws SQLException {
            this.connection = connection;
            connection.setAutoCommit(false);
        }

        @Override
        public Connection connection() {
            return connection;
        }

        @Override
        public void prepare() throws SQLException {
            execute("PREPARE TRANSACTION '" + id + "'");
            connection.setAutoCommit(true);
            isPrepared = true;
        }

        @Override
        public void discard() {
            end("ROLLBACK");
        }

        void end(String decision) {
            branches.remove(this);
            try (connection) {
                if (isPrepared) {
                    isPrepared = false;
                    execute(decision + " PREPARED '" + id + "'");
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }

        private void execute(String sql) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
