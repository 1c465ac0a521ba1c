package dev.cloakroom.sql.payload;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * Queries the claims on payloads. A claim is a reason to keep a payload: an unsettled delivery, the {@code keep}
 * setting, or a message that has no delivery yet.
 */
public final class ClaimDao {
    /** Selects each staged payload, whether it has a claim other than {@code keep}, and when {@code keep} expires. */
    public static final String STAGED_PAYLOAD_CLAIMS = """
            SELECT p.id, p.expires_at, d.settled_at,
                   coalesce(m.own_state IN ('held', 'suspended'), FALSE) OR d.unsettled > 0 OR m.keep_millis IS NULL
                       AS claimed,
                   CASE WHEN m.keep_millis > 0
                        THEN coalesce(d.settled_at, m.own_state_at, m.received_at) + m.keep_millis * INTERVAL '1 millisecond' END AS kept_until
            FROM cloakroom.payload p JOIN cloakroom.message m USING (id),
                 LATERAL (SELECT count(*) FILTER (WHERE state IN ('pending', 'suspended')) AS unsettled,
                                 max(changed_at) AS settled_at
                          FROM cloakroom.visible_delivery WHERE message = m.id) d
            WHERE p.state = 'staged'""";

    private final Jdbi direct;
    private final Jdbi transactional;

    public ClaimDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * Releases the payloads that have no claim left. This is the only way to release a staged payload, so call it
     * whenever a claim may have ended. It is idempotent, and requires the current thread's transaction and the
     * messages' {@linkplain #lock locks}.
     *
     * @return the number of released payloads, whose bytes must be deleted after the commit
     */
    public long releaseUnclaimed(List<UUID> messages, Instant now) {
        return messages.isEmpty()
                ? 0
                : transactional.withHandle(handle -> handle.createQuery(
                                "WITH claims AS (" + STAGED_PAYLOAD_CLAIMS + " AND p.id = ANY (:ids))" + """
            UPDATE cloakroom.payload p
            SET state = CASE WHEN c.claimed OR c.kept_until > :now THEN 'staged' ELSE 'released' END,
                expires_at = CASE WHEN NOT c.claimed AND c.kept_until > :now THEN c.kept_until END
            FROM claims c WHERE p.id = c.id AND p.id = ANY (:ids)
            RETURNING p.state = 'released'""")
                        .bindArray("ids", UUID.class, messages)
                        .bind("now", now)
                        .mapTo(Boolean.class)
                        .filter(released -> released)
                        .list()
                        .size());
    }

    /** Locks the messages, in id order to avoid deadlocks. Claims may be added or ended only under this lock. */
    public void lock(List<UUID> messages) {
        transactional.useHandle(handle -> handle.createQuery(
                        "SELECT id FROM cloakroom.message WHERE id = ANY (:ids) ORDER BY id FOR NO KEY UPDATE")
                .bindArray("ids", UUID.class, messages)
                .mapTo(UUID.class)
                .list());
    }

    /** Returns the messages whose {@code keep} time has expired. */
    public List<UUID> findKeepExpired(Instant now, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT id FROM cloakroom.payload WHERE state = 'staged' AND expires_at <= :now
                ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED""")
                .bind("now", now)
                .bind("limit", limit)
                .mapTo(UUID.class)
                .list());
    }
}
