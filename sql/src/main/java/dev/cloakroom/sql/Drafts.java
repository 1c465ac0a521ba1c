package dev.cloakroom.sql;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * The record of bytes on their way into a store. A draft stands while a node has a lease on it, or an upload holds it.
 * A prepared transaction keeps its lock on the row, even across a restart of PostgreSQL, so nothing here touches a draft
 * that may yet be staged.
 */
public final class Drafts {
    private static final String UNHELD = """
            NOT EXISTS (SELECT FROM cloakroom.upload u WHERE u.id = p.id AND (u.size IS NOT NULL OR u.expires_at > :now))
            AND NOT EXISTS (SELECT FROM cloakroom.upload u WHERE u.source = p.id AND u.expires_at > :now)
            """;

    private static final String FREE =
            " p.state = 'draft' AND (p.owner = :owner OR p.expires_at <= :now OR p.owner NOT IN (SELECT life FROM cloakroom.node)) ";

    private final Jdbi direct;
    private final Jdbi transactional;

    Drafts(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Puts a draft on record, before its first byte is written. */
    public void add(Payloads.Location draft, @Nullable String token, String owner, Instant expiresAt) {
        direct.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.payload (id, store, token, state, owner, expires_at)
                        VALUES (:id, :store, :token, 'draft', :owner, :expiresAt)""")
                .bind("token", token)
                .bindMethods(draft)
                .bind("owner", owner)
                .bind("expiresAt", expiresAt)
                .execute());
    }

    /** Takes or renews the leases on these drafts, where no other node has one, and returns how many that was. */
    public int lease(Collection<UUID> ids, String owner, Instant now, Instant expiresAt) {
        return direct.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.payload SET owner = :owner, expires_at = :expiresAt
                        WHERE id IN (SELECT id FROM cloakroom.payload p WHERE id = ANY (:ids) AND <free> FOR UPDATE SKIP LOCKED)""")
                .define("free", FREE)
                .bindArray("ids", UUID.class, ids)
                .bind("owner", owner)
                .bind("now", now)
                .bind("expiresAt", expiresAt)
                .execute());
    }

    /** Makes payloads of drafts, in the thread's transaction. False if any was given up meanwhile. */
    public boolean stage(List<Whole> drafts) {
        return drafts.size()
                == transactional.withHandle(handle -> handle.createUpdate("""
            UPDATE cloakroom.payload
            SET state = 'staged', size = (:sizes)[array_position(:ids, id)], reserved = 0, owner = NULL, expires_at = NULL
            WHERE id = ANY (:ids) AND state = 'draft'""")
                        .bindArray(
                                "ids",
                                UUID.class,
                                drafts.stream().map(Whole::id).toList())
                        .bindArray(
                                "sizes",
                                Long.class,
                                drafts.stream()
                                        .map(draft -> draft.sums().size())
                                        .toList())
                        .execute());
    }

    /** Gives a draft up, and its upload with it. False if it is held, if either is locked, or if it is or may yet be staged. */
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
                .define("free", FREE)
                .define("unheld", UNHELD)
                .bind("id", id)
                .bind("owner", owner)
                .bind("now", now)
                .mapTo(Boolean.class)
                .one());
    }

    /** Those that no upload holds, and on which no other node has a lease. */
    public List<UUID> unheld(String owner, Instant now) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT id FROM cloakroom.payload p WHERE expires_at IS NOT NULL AND" + FREE + "AND " + UNHELD)
                .bind("owner", owner)
                .bind("now", now)
                .mapTo(UUID.class)
                .list());
    }

    /** Those on which a life has a lease. */
    public List<UUID> leasedBy(String owner, Instant now) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT id FROM cloakroom.payload WHERE state = 'draft' AND expires_at > ? AND owner = ?",
                        now,
                        owner)
                .mapTo(UUID.class)
                .list());
    }

    /** Whether the id is that of a draft whose commit has begun, and is not yet complete in the catalog. */
    public boolean isBeingCommitted(UUID id) {
        return direct.withHandle(handle ->
                handle.createQuery("""
                        SELECT EXISTS (SELECT FROM cloakroom.payload WHERE id = :id AND state = 'draft')
                           AND NOT EXISTS (SELECT FROM cloakroom.payload WHERE id = :id FOR SHARE SKIP LOCKED)""").bind("id", id).mapTo(Boolean.class).one());
    }
}
