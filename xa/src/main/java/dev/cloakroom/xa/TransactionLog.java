package dev.cloakroom.xa;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's decisions to commit, each kept in PostgreSQL until all its branches have committed. */
final class TransactionLog {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionLog.class);
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final String node;
    private final DataSource connections;

    /** The records that this process has written, and not yet removed. */
    private final Map<String, CountDownLatch> standing = new ConcurrentHashMap<>();

    TransactionLog(String node, DataSource connections) {
        this.node = node;
        this.connections = connections;
    }

    /**
     * Records a decision, and throws only if it is certain that nothing was recorded. Narayana answers a failure by
     * rolling back, while recovery commits whatever has a record. So when the connection is lost with the statement
     * under way, this writes again until the database is back.
     */
    void write(String id, byte[] record) throws SQLException {
        boolean mayBeWritten = false;
        while (true) {
            try (Connection connection = connections.getConnection();
                    PreparedStatement upsert = connection.prepareStatement("""
                            INSERT INTO cloakroom.transaction_log (id, node, record) VALUES (?, ?, ?)
                            ON CONFLICT (id) DO UPDATE SET record = excluded.record""")) {
                upsert.setString(1, id);
                upsert.setString(2, node);
                upsert.setBytes(3, record);
                boolean wasInDoubt = mayBeWritten;
                mayBeWritten = true;
                try {
                    upsert.executeUpdate();
                    standing.putIfAbsent(id, new CountDownLatch(1));
                    return;
                } catch (SQLException e) {
                    mayBeWritten = wasInDoubt || Database.leavesOutcomeOpen(e);
                    throw e;
                }
            } catch (SQLException e) {
                if (!mayBeWritten) {
                    throw e;
                }
                LOG.warn("Transaction {} waits to learn whether its decision was logged: {}", id, e.getMessage());
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    Optional<byte[]> read(String id) throws SQLException {
        return select("SELECT record FROM cloakroom.transaction_log WHERE id = ?", id, row -> row.getBytes(1)).stream()
                .findFirst();
    }

    /** Looks among the decisions of every node. */
    boolean contains(String id) throws SQLException {
        return read(id).isPresent();
    }

    List<String> ownIds() throws SQLException {
        return select("SELECT id FROM cloakroom.transaction_log WHERE node = ?", node, row -> row.getString(1));
    }

    /** Opens when a record that this process has written is removed. */
    CountDownLatch removal(String id) {
        return standing.getOrDefault(id, new CountDownLatch(0));
    }

    /** It need not wait for the disk: all that rests on it commits later, and a record that comes back is just replayed. */
    void remove(String id) throws SQLException {
        try (Connection connection = connections.getConnection();
                PreparedStatement delete = connection.prepareStatement("""
                    WITH gone AS (DELETE FROM cloakroom.transaction_log WHERE id = ?)
                    SELECT set_config('synchronous_commit', 'off', TRUE)""")) {
            delete.setString(1, id);
            delete.execute();
        } finally {
            // Every branch has committed, even if the record is left to recovery.
            Optional.ofNullable(standing.remove(id)).ifPresent(CountDownLatch::countDown);
        }
    }

    private <T> List<T> select(String sql, String parameter, Column<T> column) throws SQLException {
        try (Connection connection = connections.getConnection();
                PreparedStatement select = connection.prepareStatement(sql)) {
            select.setString(1, parameter);
            try (ResultSet rows = select.executeQuery()) {
                List<T> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(column.of(rows));
                }
                return values;
            }
        }
    }

    private interface Column<T> {
        T of(ResultSet row) throws SQLException;
    }
}
