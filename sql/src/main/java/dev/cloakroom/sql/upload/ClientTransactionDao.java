package dev.cloakroom.sql.upload;

import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.jdbc.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Stores client transactions. Each is a set of rows that reference drafts, so it keeps no database transaction open.
 */
public final class ClientTransactionDao {
    private static final String WITH_MESSAGES = """
            SELECT t.*, ARRAY(SELECT id FROM cloakroom.upload WHERE transaction = t.id ORDER BY position, ordinal) AS messages
            FROM cloakroom.client_transaction t
            """;

    private static final String IDLE = "state = 'open' AND active_at + idle_millis * INTERVAL '1 millisecond' <= :now";

    private final Jdbi direct;
    private final Jdbi transactional;

    public ClientTransactionDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Opens a client transaction and returns its id. If an unsettled one has the same xid, returns that id instead. */
    public UUID open(@Nullable String token, @Nullable String xid, Duration idleTimeout, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                        INSERT INTO cloakroom.client_transaction (id, token, xid, state, idle_millis, created_at, active_at)
                        VALUES (:id, coalesce(:token, ''), :xid, 'open', :idle, :now, :now)
                        ON CONFLICT (token, xid) WHERE state IN ('open', 'prepared') DO UPDATE SET active_at = :now
                        RETURNING id""")
                .bind("id", Ids.next())
                .bind("token", token)
                .bind("xid", xid)
                .bind("idle", idleTimeout.toMillis())
                .bind("now", now)
                .mapTo(UUID.class)
                .one());
    }

    /** Locks a client transaction, and then reads it. Adding an upload or changing the state requires this lock. */
    public Optional<Transaction> lock(UUID id) {
        return transactional.withHandle(handle -> {
            handle.execute("SELECT FROM cloakroom.client_transaction WHERE id = ? FOR NO KEY UPDATE", id);
            return find(handle, id);
        });
    }

    public Optional<Transaction> find(UUID id) {
        return direct.withHandle(handle -> find(handle, id));
    }

    /** Returns a page of the matching transactions, newest first. A null criterion matches any value. */
    public List<Transaction> search(
            @Nullable String token,
            Transaction.@Nullable Phase state,
            @Nullable String xid,
            @Nullable UUID after,
            int limit) {
        return direct.withHandle(handle -> handle.createQuery(WITH_MESSAGES + """
                        WHERE (CAST(:state AS text) IS NULL OR state = :state) AND (CAST(:xid AS text) IS NULL OR xid = :xid)
                          AND (CAST(:token AS text) IS NULL OR token = :token)
                          AND (CAST(:after AS uuid) IS NULL OR id < :after)
                        ORDER BY id DESC LIMIT :limit""")
                .bind("state", Objects.toString(state, null))
                .bind("xid", xid)
                .bind("token", token)
                .bindByType("after", after, UUID.class)
                .bind("limit", limit)
                .map((row, context) -> transaction(row))
                .list());
    }

    /**
     * Sets the state of a locked transaction. A rollback frees its keys, and a background task later deletes its
     * drafts.
     */
    public void setState(UUID id, Transaction.Phase state, Instant now) {
        transactional.useHandle(handle -> handle.createUpdate("""
                        WITH dropped AS (DELETE FROM cloakroom.upload WHERE transaction = :id AND :state = 'rolled-back')
                        UPDATE cloakroom.client_transaction SET state = :state, active_at = :now WHERE id = :id""")
                .bind("id", id)
                .bind("state", state.toString())
                .bind("now", now)
                .execute());
    }

    /**
     * Records activity in a transaction, and returns its idle timeout. Returns empty if the transaction is not open.
     */
    public Optional<Duration> touch(UUID id, Instant now) {
        return direct.withHandle(handle -> handle.select(
                        "UPDATE cloakroom.client_transaction SET active_at = ? WHERE id = ? AND state = 'open' RETURNING idle_millis",
                        now,
                        id)
                .mapTo(Long.class)
                .findOne()
                .map(Duration::ofMillis));
    }

    /** Locks a page of the client transactions whose idle timeout has expired, in the current thread's transaction. */
    public List<UUID> lockIdle(Instant now, int limit) {
        return transactional.withHandle(
                handle -> handle.createQuery("SELECT id FROM cloakroom.client_transaction WHERE " + IDLE
                                + " LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED")
                        .bind("now", now)
                        .bind("limit", limit)
                        .mapTo(UUID.class)
                        .list());
    }

    private static Optional<Transaction> find(Handle handle, UUID id) {
        return handle.select(WITH_MESSAGES + "WHERE id = ?", id)
                .map((row, context) -> transaction(row))
                .findOne();
    }

    private static Transaction transaction(ResultSet row) throws SQLException {
        return new Transaction(
                Columns.id(row, "id"),
                Transaction.Phase.of(row.getString("state")),
                row.getString("xid"),
                UploadDao.token(row),
                Columns.instant(row, "created_at"),
                List.of((UUID[]) row.getArray("messages").getArray()));
    }
}
