package dev.cloakroom.sql;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;

/** The record of all that lies in a store: a draft becomes staged, then released, and is then forgotten. */
public final class Payloads {
    private final Jdbi direct;

    private final String node;

    Payloads(Jdbi direct, String node) {
        this.direct = direct;
        this.node = node;
    }

    /** Where a payload lies. */
    public record Location(UUID id, String store) {}

    /** The store of a payload that is staged. */
    public Optional<String> storeOf(UUID id) {
        return direct.withHandle(
                handle -> handle.select("SELECT store FROM cloakroom.payload WHERE id = ? AND state = 'staged'", id)
                        .mapTo(String.class)
                        .findOne());
    }

    /** A page of a store's payloads whose bytes are to be deleted, in the order of their ids. One that is handed over stays until its file has its name. */
    public List<UUID> releasedAfter(String store, UUID id, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT id FROM cloakroom.payload p
                        WHERE state = 'released' AND store = :store AND id > :id
                          AND NOT EXISTS (SELECT FROM cloakroom.visible_delivery WHERE message = p.id AND state = 'pending')
                        ORDER BY id LIMIT :limit""")
                .bind("store", store)
                .bind("id", id)
                .bind("limit", limit)
                .mapTo(UUID.class)
                .list());
    }

    /** Removes the records of released payloads, once their bytes are gone for good, and journals that. */
    public void forget(List<UUID> ids, Duration took, Instant now) {
        direct.useHandle(handle -> handle.createUpdate("""
                    -- In the order of Claims.lock: the notifier may be at the ACK of one that was handed over.
                        WITH locked AS (SELECT id FROM cloakroom.message WHERE id = ANY (:ids) ORDER BY id FOR NO KEY UPDATE),
                        gone AS (DELETE FROM cloakroom.payload
                                 WHERE id = ANY (:ids) AND state = 'released' AND (SELECT count(*) FROM locked) >= 0
                                 RETURNING id, store),
                    steps AS (
                        UPDATE cloakroom.message m SET emptied_at = :now FROM gone WHERE m.id = gone.id
                        RETURNING m.id AS message, 'info' AS level, 'deleted' AS step, NULL AS outlet, NULL AS code,
                                  'The payload is deleted from store ' || store || '.' AS text, :took AS duration_ms)
                    """ + Events.OF_STEPS)
                .bindArray("ids", UUID.class, ids)
                .bind("took", took.toMillis())
                .bind("now", now)
                .bind("node", node)
                .execute());
    }

    /** The identity of each store that holds anything. */
    public Map<String, String> storesInUse() {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT name, identity FROM cloakroom.store s
                WHERE EXISTS (SELECT FROM cloakroom.payload p WHERE p.store = s.name)""")
                .map((row, context) -> Map.entry(row.getString("name"), row.getString("identity")))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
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
