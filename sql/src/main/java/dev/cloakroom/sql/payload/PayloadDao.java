package dev.cloakroom.sql.payload;

import dev.cloakroom.sql.journal.EventDao;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;

/** Records everything that is in a store. A row starts as a draft, is staged, then released, and finally deleted. */
public final class PayloadDao {
    /** After this time, other nodes try the payloads that one node has failed to delete. */
    private static final Duration DELETION_LEASE = Duration.ofMinutes(1);

    private final Jdbi direct;

    private final String node;

    public PayloadDao(Jdbi direct, String node) {
        this.direct = direct;
        this.node = node;
    }

    /** A payload's id and the name of its store. */
    public record Location(UUID id, String store) {}

    /** Returns the payload's store, or empty if the payload is not staged. */
    public Optional<String> storeOf(UUID id) {
        return direct.withHandle(
                handle -> handle.select("SELECT store FROM cloakroom.payload WHERE id = ? AND state = 'staged'", id)
                        .mapTo(String.class)
                        .findOne());
    }

    /**
     * Leases a page of a store's released payloads to a node instance, so that it can delete their bytes, and returns them ordered by id. The lease is in the columns {@code owner} and {@code expires_at}, and its owner cannot renew it. It only divides the work, because deleting twice is harmless, so its commit is asynchronous.
     *
     * <p> A payload in a
     * handover is omitted until the delivered file has its final name, and one that a running backup may need until that has ended.
     */
    public List<UUID> leaseReleasedAfter(String store, UUID id, int limit, String owner, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                WITH leased AS (
                    UPDATE cloakroom.payload SET owner = :owner,
                        expires_at = CASE WHEN owner = :owner AND expires_at IS NOT NULL THEN expires_at ELSE :expiresAt END
                    WHERE id = ANY (ARRAY(
                        SELECT id FROM cloakroom.payload p WHERE state = 'released' AND store = :store AND id > :id
                          AND (expires_at IS NULL OR expires_at <= :now OR owner = :owner OR NOT EXISTS (SELECT FROM cloakroom.node WHERE life = p.owner))
                          AND NOT EXISTS (SELECT FROM cloakroom.visible_delivery WHERE message = p.id AND state = 'pending')
                          AND NOT EXISTS (SELECT FROM cloakroom.backup WHERE last_payload IS NULL OR last_payload >= p.id)
                        ORDER BY id LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED))
                    RETURNING id)
                SELECT id, set_config('synchronous_commit', 'off', TRUE) FROM leased ORDER BY id""")
                .bind("store", store)
                .bind("id", id)
                .bind("limit", limit)
                .bind("owner", owner)
                .bind("now", now)
                .bind("expiresAt", now.plus(DELETION_LEASE))
                .mapTo(UUID.class)
                .list());
    }

    /**
     * Deletes the rows of released payloads, and records that in the journal. Their bytes must be durably deleted
     * first.
     */
    public void deleteReleased(List<UUID> ids, Duration duration, Instant now) {
        direct.useHandle(handle -> handle.createUpdate("""
                    -- Lock in id order, like the notifier, which may be processing the ACK of a handover.
                        WITH locked AS (SELECT id FROM cloakroom.message WHERE id = ANY (:ids) ORDER BY id FOR NO KEY UPDATE),
                        gone AS (DELETE FROM cloakroom.payload
                                 WHERE id = ANY (:ids) AND state = 'released' AND (SELECT count(*) FROM locked) >= 0
                                 RETURNING id, store),
                    steps AS (
                        UPDATE cloakroom.message m SET emptied_at = :now FROM gone WHERE m.id = gone.id
                        RETURNING m.id AS message, 'info' AS level, 'deleted' AS step, NULL AS outlet, NULL AS code,
                                  'The payload is deleted from store ' || store || '.' AS text, :took AS duration_ms)
                    """ + EventDao.INSERT_STEPS)
                .bindArray("ids", UUID.class, ids)
                .bind("took", duration.toMillis())
                .bind("now", now)
                .bind("node", node)
                .execute());
    }

    /** Returns the identity of each store that is not empty, by store name. */
    public Map<String, String> storesInUse() {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT name, identity FROM cloakroom.store s
                WHERE EXISTS (SELECT FROM cloakroom.payload p WHERE p.store = s.name)""")
                .map((row, context) -> Map.entry(row.getString("name"), row.getString("identity")))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    public boolean isStoreRecorded(String identity) {
        return direct.withHandle(
                handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.store WHERE identity = ?)", identity)
                        .mapTo(Boolean.class)
                        .one());
    }

    public void recordStore(String name, String identity) {
        direct.useHandle(handle -> handle.createUpdate("""
                INSERT INTO cloakroom.store (name, identity) VALUES (:name, :identity)
                ON CONFLICT (name) DO UPDATE SET identity = excluded.identity""")
                .bind("name", name)
                .bind("identity", identity)
                .execute());
    }
}
