package dev.cloakroom.sql.payload;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Records drafts: bytes that are being written to a store. A draft is kept while a node has a lease on it or an upload
 * references it. A prepared transaction keeps its lock on the row, even across a restart of PostgreSQL, so this class
 * never changes a draft that may still be staged.
 */
public final class DraftDao {
    private static final String UNREFERENCED = """
            NOT EXISTS (SELECT FROM cloakroom.upload u WHERE u.id = p.id AND (u.size IS NOT NULL OR u.expires_at > :now))
            AND NOT EXISTS (SELECT FROM cloakroom.upload u WHERE u.source = p.id AND u.expires_at > :now)
            """;

    private static final String LEASABLE =
            " p.state = 'draft' AND (p.owner = :owner OR p.expires_at <= :now OR p.owner NOT IN (SELECT life FROM cloakroom.node)) ";

    private final Jdbi direct;
    private final Jdbi transactional;

    public DraftDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Records a draft. Call this before writing its first byte. */
    public void add(PayloadDao.Location draft, @Nullable String token, String owner, Instant expiresAt) {
        addAll(List.of(draft.id()), draft.store(), null, token, owner, expiresAt);
    }

    /** Like {@link #add}, for several drafts in one store. The key is null unless they are encrypted. */
    public void addAll(
            List<UUID> ids,
            String store,
            @Nullable String key,
            @Nullable String token,
            String owner,
            Instant expiresAt) {
        direct.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.payload (id, store, encryption_key, token, state, owner, expires_at)
                        SELECT unnest(:ids), :store, :key, :token, 'draft', :owner, :expiresAt""")
                .bindArray("ids", UUID.class, ids)
                .bind("store", store)
                .bind("key", key)
                .bind("token", token)
                .bind("owner", owner)
                .bind("expiresAt", expiresAt)
                .execute());
    }

    /** Releases those of the drafts that belong to no upload and cannot be staged any more, and returns their ids. */
    public List<UUID> releaseAll(List<UUID> ids, String owner, Instant now) {
        return direct.inTransaction(handle -> {
            List<UUID> locked = handle.createQuery("SELECT id FROM cloakroom.payload p WHERE id = ANY (:ids) AND"
                            + LEASABLE + "FOR UPDATE SKIP LOCKED")
                    .bindArray("ids", UUID.class, ids)
                    .bind("owner", owner)
                    .bind("now", now)
                    .mapTo(UUID.class)
                    .list();
            // As a second statement, this sees an upload whose transaction held one of the locks until just now.
            return handle.createQuery("""
                            UPDATE cloakroom.payload p SET state = 'released', expires_at = NULL
                            WHERE id = ANY (:ids) AND NOT EXISTS (SELECT FROM cloakroom.upload WHERE id = p.id)
                            RETURNING id""")
                    .bindArray("ids", UUID.class, locked)
                    .mapTo(UUID.class)
                    .list();
        });
    }

    /** Takes or renews the leases on these drafts, except where another node has one. Returns how many it leased. */
    public int lease(Collection<UUID> ids, String owner, Instant now, Instant expiresAt) {
        return direct.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.payload SET owner = :owner, expires_at = :expiresAt
                        WHERE id IN (SELECT id FROM cloakroom.payload p WHERE id = ANY (:ids) AND <free> FOR UPDATE SKIP LOCKED)""")
                .define("free", LEASABLE)
                .bindArray("ids", UUID.class, ids)
                .bind("owner", owner)
                .bind("now", now)
                .bind("expiresAt", expiresAt)
                .execute());
    }

    /**
     * Turns drafts into staged payloads, in the current thread's transaction. Returns false if any draft was released
     * in the meantime.
     */
    public boolean stage(List<CompletedDraft> drafts) {
        return drafts.size()
                == transactional.withHandle(handle -> handle.createUpdate("""
            UPDATE cloakroom.payload
            SET state = 'staged', size = (:sizes)[array_position(:ids, id)], reserved = 0, owner = NULL, expires_at = NULL
            WHERE id = ANY (:ids) AND state = 'draft'""")
                        .bindArray(
                                "ids",
                                UUID.class,
                                drafts.stream().map(CompletedDraft::id).toList())
                        .bindArray(
                                "sizes",
                                Long.class,
                                drafts.stream()
                                        .map(draft -> draft.digest().size())
                                        .toList())
                        .execute());
    }

    /**
     * Releases a draft and deletes its upload. Returns false if an upload still needs the draft, if either row is
     * locked, or if the draft is staged or may still be staged.
     */
    public boolean release(UUID id, String owner, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                        WITH draft AS (
                            SELECT id FROM cloakroom.payload p WHERE id = :id AND <free> AND <unheld> FOR UPDATE SKIP LOCKED),
                        dropped AS (
                            DELETE FROM cloakroom.upload
                            WHERE id = (SELECT id FROM cloakroom.upload WHERE id = (SELECT id FROM draft) FOR UPDATE SKIP LOCKED)
                            RETURNING id),
                        released AS (
                            UPDATE cloakroom.payload SET state = 'released', expires_at = NULL
                            WHERE id = (SELECT id FROM draft)
                              AND (EXISTS (SELECT FROM dropped) OR NOT EXISTS (SELECT FROM cloakroom.upload WHERE id = :id))
                            RETURNING id)
                        SELECT EXISTS (SELECT FROM released)""")
                .define("free", LEASABLE)
                .define("unheld", UNREFERENCED)
                .bind("id", id)
                .bind("owner", owner)
                .bind("now", now)
                .mapTo(Boolean.class)
                .one());
    }

    /** Returns the drafts that no upload needs and that no other node has leased. */
    public List<UUID> findUnreferenced(String owner, Instant now) {
        return direct.withHandle(
                handle -> handle.createQuery("SELECT id FROM cloakroom.payload p WHERE expires_at IS NOT NULL AND"
                                + LEASABLE + "AND " + UNREFERENCED)
                        .bind("owner", owner)
                        .bind("now", now)
                        .mapTo(UUID.class)
                        .list());
    }

    /** Returns the drafts that a node instance has leased. */
    public List<UUID> findLeasedBy(String owner, Instant now) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT id FROM cloakroom.payload WHERE state = 'draft' AND expires_at > ? AND owner = ?",
                        now,
                        owner)
                .mapTo(UUID.class)
                .list());
    }

    /** Whether the id belongs to a draft whose commit has started but has not yet completed in the catalog. The commit locks the row, or {@linkplain InlinePayloadDao#addAll takes an advisory lock} if there is none. */
    public boolean isBeingCommitted(UUID id) {
        return direct.withHandle(handle ->
                handle.createQuery("""
                        SELECT EXISTS (SELECT FROM cloakroom.payload WHERE id = :id AND state = 'draft')
                           AND NOT EXISTS (SELECT FROM cloakroom.payload WHERE id = :id FOR SHARE SKIP LOCKED)
                    OR NOT pg_try_advisory_xact_lock_shared(uuid_hash_extended(:id, 0))""").bind("id", id).mapTo(Boolean.class).one());
    }
}
