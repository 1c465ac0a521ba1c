package dev.cloakroom.sql.backup;

import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Records the running backups. While one has a row, no payload is handed over, and the payloads that it may need are not deleted. A
 * row that has expired can never be renewed.
 */
public final class BackupDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    public BackupDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Adds a backup that holds all payloads. It waits for the handovers that have already called {@link #anyRunning}. */
    public void add(UUID id, @Nullable String actor, Instant expiresAt) {
        direct.useTransaction(handle -> {
            // Deliveries queue behind this lock, so the wait must be short.
            handle.execute("SET LOCAL lock_timeout = '2s'");
            handle.execute("LOCK TABLE cloakroom.backup");
            handle.execute(
                    "INSERT INTO cloakroom.backup (id, actor, expires_at) VALUES (?, ?, ?)", id, actor, expiresAt);
        });
    }

    /** Requires the current thread's transaction. No backup can begin until that has ended. */
    public boolean anyRunning() {
        return transactional.withHandle(handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.backup)")
                .mapTo(Boolean.class)
                .one());
    }

    /**
     * Lets the payloads after this id be deleted. Returns false if the backup has ended, or if this was already called, because a
     * later snapshot could then need a payload that is not held.
     */
    public boolean holdUpTo(UUID id, UUID lastPayload) {
        return 1
                == direct.withHandle(handle -> handle.execute(
                        "UPDATE cloakroom.backup SET last_payload = ? WHERE id = ? AND last_payload IS NULL",
                        lastPayload,
                        id));
    }

    /** Returns false if the backup has ended. */
    public boolean renew(UUID id, Instant expiresAt) {
        return 1
                == direct.withHandle(handle ->
                        handle.execute("UPDATE cloakroom.backup SET expires_at = ? WHERE id = ?", expiresAt, id));
    }

    /** Returns empty if the backup has ended. */
    public Optional<Instant> expiryOf(UUID id) {
        return direct.withHandle(handle -> handle.select("SELECT expires_at FROM cloakroom.backup WHERE id = ?", id)
                .map((row, context) -> Columns.instant(row, "expires_at"))
                .findOne());
    }

    public boolean wasBegunByAnother(UUID id, @Nullable String actor) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT EXISTS (SELECT FROM cloakroom.backup WHERE id = ? AND actor IS DISTINCT FROM ?)",
                        id,
                        actor)
                .mapTo(Boolean.class)
                .one());
    }

    /** Returns false if the backup had already ended. */
    public boolean delete(UUID id) {
        return 1 == direct.withHandle(handle -> handle.execute("DELETE FROM cloakroom.backup WHERE id = ?", id));
    }

    public List<UUID> deleteExpired(Instant now) {
        return direct.withHandle(
                handle -> handle.select("DELETE FROM cloakroom.backup WHERE expires_at <= ? RETURNING id", now)
                        .mapTo(UUID.class)
                        .list());
    }

    /** Returns the names of this catalog's prepared branches. Narayana's format is 131077, and its ids contain the catalog's id. */
    public Set<String> preparedBranches() {
        return direct.withHandle(
                handle -> handle.select("""
                        SELECT gid FROM pg_prepared_xacts, cloakroom.catalog
                        WHERE database = current_database() AND CASE WHEN starts_with(gid, '131077_')
                            THEN position(convert_to(id || '-', 'UTF8') IN decode(split_part(gid, '_', 2), 'base64')) > 0 END""").mapTo(String.class).set());
    }

    /** Returns those of the transactions that are still in the transaction log. */
    public List<String> filterUnfinished(List<String> transactions) {
        return direct.withHandle(
                handle -> handle.createQuery("SELECT id FROM cloakroom.transaction_log WHERE id = ANY (:ids)")
                        .bindArray("ids", String.class, transactions)
                        .mapTo(String.class)
                        .list());
    }

    /** Returns the store of a draft or a payload, even if it has been released. */
    public Optional<String> storeOf(UUID payload) {
        return direct.withHandle(handle -> handle.select("SELECT store FROM cloakroom.payload WHERE id = ?", payload)
                .mapTo(String.class)
                .findOne());
    }
}
