package dev.cloakroom.sql.report;

import dev.cloakroom.sql.jdbc.Columns;
import dev.cloakroom.sql.payload.ClaimDao;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;

/**
 * The catalog queries of the {@code check} command. A {@code before} parameter excludes recent work, which may still be
 * in progress.
 */
public final class AuditDao {
    private final Jdbi direct;

    public AuditDao(Jdbi direct) {
        this.direct = direct;
    }

    /** The store, size and checksum that the catalog records for a staged payload. */
    public record ExpectedPayload(UUID id, String store, long size, String crc32c) {}

    /** Returns a page of the staged payloads, ordered by id. */
    public List<ExpectedPayload> findStagedAfter(UUID id, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT id, p.store, m.size, m.crc32c FROM cloakroom.payload p JOIN cloakroom.message m USING (id)
                WHERE p.state = 'staged' AND id > :id ORDER BY id LIMIT :limit""")
                .bind("id", id)
                .bind("limit", limit)
                .map((row, context) -> new ExpectedPayload(
                        Columns.id(row, "id"), row.getString("store"), row.getLong("size"), row.getString("crc32c")))
                .list());
    }

    /** Whether the catalog has a draft or a payload with this id. */
    public boolean isRecorded(UUID id) {
        return direct.withHandle(
                handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.payload WHERE id = ?)", id)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** Returns the staged payloads that have no claim left and no expiry time, so that nothing will release them. */
    public List<UUID> findUnclaimed(Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("SELECT id FROM (" + ClaimDao.STAGED_PAYLOAD_CLAIMS
                        + ") c WHERE NOT claimed AND expires_at IS NULL AND settled_at < :before LIMIT :limit")
                .bind("before", before)
                .bind("limit", limit)
                .mapTo(UUID.class)
                .list());
    }

    /** Describes the transactions that have been decided or prepared for longer than {@code age}. */
    public List<String> describeInDoubt(Duration age, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT 'Transaction ' || id || ' is decided, but has a branch that has not committed'
                               || coalesce('. It writes to the ' || substring(encode(record, 'escape') FROM 'folder [0-9a-f-]{36}'), '')
                FROM cloakroom.transaction_log WHERE written_at < now() - :seconds * INTERVAL '1 second'
                UNION ALL
                SELECT 'The database holds the prepared transaction ' || gid
                FROM pg_prepared_xacts
                WHERE database = current_database() AND owner = current_user AND prepared < now() - :seconds * INTERVAL '1 second'
                LIMIT :limit""")
                .bind("seconds", age.toSeconds())
                .bind("limit", limit)
                .mapTo(String.class)
                .list());
    }

    /**
     * Returns the age in seconds of the oldest prepared transaction, under the keys {@code nodes} and {@code clients}.
     */
    public Map<String, Long> oldestPreparedSeconds() {
        return direct.withHandle(handle -> handle.createQuery("""
            SELECT owner, CAST(greatest(0, floor(extract(epoch FROM now() - since))) AS bigint) FROM (VALUES
                ('nodes', least((SELECT min(written_at) FROM cloakroom.transaction_log),
                                (SELECT min(prepared) FROM pg_prepared_xacts
                                 WHERE database = current_database() AND owner = current_user))),
                ('clients', (SELECT min(active_at) FROM cloakroom.client_transaction WHERE state = 'prepared'))
            ) oldest (owner, since)""")
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
