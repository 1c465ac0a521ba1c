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
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commit decisions of one node instance. Each is kept in PostgreSQL until all its branches have committed. */
final class TransactionLog {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionLog.class);
    private static final Duration RETRY_DELAY = Duration.ofMillis(500);

    private final NodeInstanceId nodeInstanceId;
    private final Runnable whenFenced;
    private final DataSource connections;

    /** The records that this process has written and not yet removed. */
    private final Map<String, CountDownLatch> openRecords = new ConcurrentHashMap<>();

    /** The transactions whose decision is written without a sync, each with its record once that is written. */
    private final Map<String, Optional<byte[]>> deferredSyncs = new ConcurrentHashMap<>();

    TransactionLog(NodeInstanceId nodeInstanceId, DataSource connections, Runnable whenFenced) {
        this.nodeInstanceId = nodeInstanceId;
        this.connections = connections;
        this.whenFenced = whenFenced;
    }

    NodeInstanceId nodeInstanceId() {
        return nodeInstanceId;
    }

    /** Whether a node instance of this catalog has ended, and so can log no more decisions. */
    boolean hasEnded(NodeInstanceId other) throws SQLException {
        return nodeInstanceId.sharesCatalogWith(other)
                && select("SELECT 1 FROM cloakroom.node WHERE life = ?", other.id(), row -> true)
                        .isEmpty();
    }

    /**
     * Records a decision, and throws only if it is certain that nothing was recorded. Narayana rolls back after a
     * failure, but recovery commits every transaction that has a record. So if the connection is lost during the
     * statement, this method retries until the database is back.
     *
     * <p>The lock on the node instance's row provides fencing: a node that deletes the row then sees every decision
     * that the instance ever made.
     */
    void write(String id, byte[] record) throws SQLException {
        writeDeferringInterrupt(
                id, record, deferredSyncs.replace(id, Optional.of(record)) != null ? Mode.UNSYNCED : Mode.SYNCED);
    }

    /** Makes {@link #write} skip its sync. The caller must ensure that the decision is on the disk before any branch commits. */
    void deferSync(String id) {
        deferredSyncs.put(id, Optional.empty());
    }

    /** Writes a decision again if its sync was deferred, and now syncs it. It waits for the database for as long as it takes. */
    void syncDeferred(String id) {
        deferredSyncs.getOrDefault(id, Optional.empty()).ifPresent(record -> {
            try {
                writeDeferringInterrupt(id, record, Mode.SYNCED_AGAIN);
            } catch (SQLException e) {
                throw new AssertionError("A decision that may exist is retried until it is written", e);
            }
        });
    }

    void forgetDeferred(String id) {
        deferredSyncs.remove(id);
    }

    private enum Mode {
        SYNCED,
        UNSYNCED,
        SYNCED_AGAIN
    }

    private void writeDeferringInterrupt(String id, byte[] record, Mode mode) throws SQLException {
        AtomicBoolean interrupted = new AtomicBoolean();
        try {
            writeUntilKnown(id, record, mode, interrupted);
        } finally {
            if (interrupted.get()) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** An interrupt is deferred. Otherwise each sleep and each wait for a connection would fail immediately. */
    private void writeUntilKnown(String id, byte[] record, Mode mode, AtomicBoolean interrupted) throws SQLException {
        boolean mayBeWritten = mode == Mode.SYNCED_AGAIN;
        while (true) {
            try (Connection connection = connections.getConnection();
                    PreparedStatement upsert = connection.prepareStatement("""
                            INSERT INTO cloakroom.transaction_log (id, record, life)
                            SELECT ?, ?, life FROM cloakroom.node
                            WHERE life = ? AND CASE WHEN ? THEN set_config('synchronous_commit', 'off', TRUE) IS NOT NULL ELSE TRUE END
                            FOR KEY SHARE
                            ON CONFLICT (id) DO UPDATE SET record = excluded.record""")) {
                upsert.setString(1, id);
                upsert.setBytes(2, record);
                upsert.setString(3, nodeInstanceId.id());
                upsert.setBoolean(4, mode == Mode.UNSYNCED);
                boolean wasInDoubt = mayBeWritten;
                mayBeWritten = true;
                try {
                    if (upsert.executeUpdate() == 0) {
                        whenFenced.run();
                        throw new SQLException("This node has been fenced", "55000");
                    }
                    openRecords.putIfAbsent(id, new CountDownLatch(1));
                    return;
                } catch (SQLException e) {
                    mayBeWritten = wasInDoubt || ConnectionPools.isOutcomeUnknown(e);
                    throw e;
                }
            } catch (SQLException | RuntimeException e) {
                if (!mayBeWritten) {
                    throw e;
                }
                LOG.warn(
                        "The commit decision of transaction {} may not have been logged. Retrying: {}",
                        id,
                        e.getMessage());
                try {
                    Thread.sleep(RETRY_DELAY.toMillis());
                } catch (InterruptedException stop) {
                    interrupted.set(true);
                }
            }
        }
    }

    Optional<byte[]> read(String id) throws SQLException {
        return select("SELECT record FROM cloakroom.transaction_log WHERE id = ?", id, row -> row.getBytes(1)).stream()
                .findFirst();
    }

    /** Searches the decisions of all nodes. */
    boolean contains(String id) throws SQLException {
        return read(id).isPresent();
    }

    /** Whether a decision of any node has a branch in the resource of this name. */
    boolean hasBranchNamed(String name) throws SQLException {
        return !select(
                        "SELECT 1 FROM cloakroom.transaction_log WHERE position(convert_to(?, 'UTF8') IN record) > 0 LIMIT 1",
                        name,
                        row -> true)
                .isEmpty();
    }

    /**
     * Returns the ids of this node instance's decisions. It first takes over the decisions of instances that have
     * ended, so that only one node at a time replays each.
     */
    List<String> ownIds() throws SQLException {
        return select("""
                WITH me AS (SELECT life FROM cloakroom.node WHERE life = ?),
                taken AS (UPDATE cloakroom.transaction_log t SET life = me.life FROM me
                          WHERE NOT EXISTS (SELECT FROM cloakroom.node n WHERE n.life = t.life) RETURNING id)
                SELECT id FROM taken UNION SELECT id FROM cloakroom.transaction_log JOIN me USING (life)""", nodeInstanceId.id(), row -> row.getString(1));
    }

    /** Returns a latch that opens when a record that this process has written is removed. */
    CountDownLatch removalLatch(String id) {
        return openRecords.getOrDefault(id, new CountDownLatch(0));
    }

    /**
     * Deletes a record without waiting for the disk. Everything that depends on the deletion commits later, and a
     * record that reappears after a crash is simply replayed.
     */
    void remove(String id) throws SQLException {
        try (Connection connection = connections.getConnection();
                PreparedStatement delete = connection.prepareStatement("""
                    WITH gone AS (DELETE FROM cloakroom.transaction_log WHERE id = ?)
                    SELECT set_config('synchronous_commit', 'off', TRUE)""")) {
            delete.setString(1, id);
            delete.execute();
        } finally {
            // Every branch has committed, even if the record is left to recovery.
            Optional.ofNullable(openRecords.remove(id)).ifPresent(CountDownLatch::countDown);
        }
    }

    private <T> List<T> select(String sql, String parameter, RowMapper<T> mapper) throws SQLException {
        try (Connection connection = connections.getConnection();
                PreparedStatement select = connection.prepareStatement(sql)) {
            select.setString(1, parameter);
            try (ResultSet rows = select.executeQuery()) {
                List<T> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(mapper.of(rows));
                }
                return values;
            }
        }
    }

    private interface RowMapper<T> {
        T of(ResultSet row) throws SQLException;
    }
}
