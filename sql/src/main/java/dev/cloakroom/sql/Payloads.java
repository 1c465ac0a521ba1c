package dev.cloakroom.sql;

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
    private final Jdbi transactional;

    Payloads(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Where a payload lies. */
    public record Location(UUID id, String store) {}

    /** Puts a draft on record, before its first byte is written. */
    public void addDraft(UUID id, String store, String owner, Instant expiresAt) {
        direct.useHandle(handle -> handle.createUpdate("""
                INSERT INTO cloakroom.payload (id, store, state, owner, expires_at)
                VALUES (:id, :store, 'draft', :owner, :expiresAt)""")
                .bind("id", id)
                .bind("store", store)
                .bind("owner", owner)
                .bind("expiresAt", expiresAt)
                .execute());
    }

    /** Makes a draft a payload, in the thread's transaction. False if it was given up meanwhile. */
    public boolean stage(UUID id, long size) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.payload SET state = 'staged', size = :size, owner = NULL, expires_at = NULL
                WHERE id = :id AND state = 'draft'""")
                        .bind("id", id)
                        .bind("size", size)
                        .execute());
    }

    /**
     * Gives a draft up. False if it has been staged, or may yet be: a prepared transaction keeps its lock on the row,
     * even across a restart of PostgreSQL.
     */
    public boolean releaseDraft(UUID id) {
        return 1
                == direct.withHandle(
                        handle -> handle.createUpdate("""
                UPDATE cloakroom.payload SET state = 'released', expires_at = NULL
                WHERE id = (SELECT id FROM cloakroom.payload WHERE id = :id AND state <> 'staged' FOR UPDATE SKIP LOCKED)""").bind("id", id).execute());
    }

    /** The drafts of one node, and those of any node that have expired. */
    public List<UUID> draftsOwnedOrExpired(String owner, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT id FROM cloakroom.payload
                WHERE state = 'draft' AND expires_at IS NOT NULL AND (owner = :owner OR expires_at <= :now)""")
                .bind("owner", owner)
                .bind("now", now)
                .mapTo(UUID.class)
                .list());
    }

    /** Moves a draft's expiry on if it comes before {@code ifBefore}. */
    public void extendDraft(UUID id, Instant ifBefore, Instant expiresAt) {
        direct.useHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.payload SET expires_at = :expiresAt
                WHERE id = (SELECT id FROM cloakroom.payload WHERE id = :id AND state = 'draft' AND expires_at < :ifBefore
                            FOR UPDATE SKIP LOCKED)""")
                .bind("id", id)
                .bind("ifBefore", ifBefore)
                .bind("expiresAt", expiresAt)
                .execute());
    }

    /** Whether the id is that of a draft, as it is until the catalog's branch of its commit is complete. */
    public boolean isDraft(UUID id) {
        return storeOf(id, "draft").isPresent();
    }

    /** The store of a payload that is staged. */
    public Optional<String> storeOf(UUID id) {
        return storeOf(id, "staged");
    }

    /** A page of the payloads whose bytes are to be deleted, in the order of their ids. */
    public List<Location> releasedAfter(UUID id, int limit) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT id, store FROM cloakroom.payload WHERE state = 'released' AND id > :id ORDER BY id LIMIT :limit")
                .bind("id", id)
                .bind("limit", limit)
                .map((row, context) -> new Location(Rows.id(row, "id"), row.getString("store")))
                .list());
    }

    /** Removes the record of a released payload, once its bytes are gone for good. */
    public void forget(UUID id) {
        direct.useHandle(
                handle -> handle.execute("DELETE FROM cloakroom.payload WHERE id = ? AND state = 'released'", id));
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

    private Optional<String> storeOf(UUID id, String state) {
        return direct.withHandle(
                handle -> handle.select("SELECT store FROM cloakroom.payload WHERE id = ? AND state = ?", id, state)
                        .mapTo(String.class)
                        .findOne());
    }
}
