package dev.cloakroom.sql;

import dev.cloakroom.protocol.Transaction;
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

/** Clients' transactions. Each is rows that hold drafts, so none keeps a transaction of the database open. */
public final class Transactions {
    private static final String WITH_MESSAGES = """
            SELECT t.*, ARRAY(SELECT id FROM cloakroom.upload WHERE transaction = t.id ORDER BY position) AS messages
            FROM cloakroom.client_transaction t
            """;

    private static final String IDLE = "state = 'open' AND active_at + idle_millis * INTERVAL '1 millisecond' <= :now";

    private final Jdbi direct;
    private final Jdbi transactional;

    Transactions(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Opens one, unless one with this xid is unsettled, and returns the id of either. */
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

    /** Takes the lock under which one gains uploads and changes its state, and only then reads it. */
    public Optional<Transaction> lock(UUID id) {
        return transactional.withHandle(handle -> {
            handle.execute("SELECT FROM cloakroom.client_transaction WHERE id = ? FOR NO KEY UPDATE", id);
            return find(handle, id);
        });
    }

    public Optional<Transaction> find(UUID id) {
        return direct.withHandle(handle -> find(handle, id));
    }

    /** A page of those that match, newest first. A criterion that is null matches any. */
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

    /** Changes the state of one that is locked. A rollback leaves its drafts to the sweeper, and frees their keys. */
    public void move(UUID id, Transaction.Phase state, Instant now) {
        transactional.useHandle(handle -> handle.createUpdate("""
                        WITH dropped AS (DELETE FROM cloakroom.upload WHERE transaction = :id AND :state = 'rolled-back')
                        UPDATE cloakroom.client_transaction SET state = :state, active_at = :now WHERE id = :id""")
                .bind("id", id)
                .bind("state", state.toString())
                .bind("now", now)
                .execute());
    }

    /** Notes that bytes are coming, and returns its idle timeout. Empty unless it is open. */
    public Optional<Duration> touch(UUID id, Instant now) {
        return direct.withHandle(handle -> handle.select(
                        "UPDATE cloakroom.client_transaction SET active_at = ? WHERE id = ? AND state = 'open' RETURNING idle_millis",
                        now,
                        id)
                .mapTo(Long.class)
                .findOne()
                .map(Duration::ofMillis));
    }

    /** Locks some of those that have been idle for too long, for the thread's transaction. */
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
                Rows.id(row, "id"),
                Transaction.Phase.of(row.getString("state")),
                row.getString("xid"),
                Rows.token(row),
                Rows.instant(row, "created_at"),
                List.of((UUID[]) row.getArray("messages").getArray()));
    }
}
