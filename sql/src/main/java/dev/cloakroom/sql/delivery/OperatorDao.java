package dev.cloakroom.sql.delivery;

import dev.cloakroom.sql.jdbc.RowMappers;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.payload.ClaimDao;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * The changes that rules and operators make to deliveries. Each is one conditional update, which requires the current
 * thread's transaction and the {@linkplain ClaimDao#lock message's lock}.
 */
public final class OperatorDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    private final String node;

    public OperatorDao(Jdbi direct, Jdbi transactional, String node) {
        this.node = node;
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Begins a new run of attempts for a suspended delivery. */
    public Optional<DispatchMessage> reopen(UUID delivery, int retries, Instant at, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET state = 'pending', retries = :retries, failures = 0, failing_since = NULL,
                            next_attempt_at = :at, changed_at = :now, first_suspended_code = error_code,
                            first_suspended_at = CASE WHEN first_suspended_code = error_code AND first_suspended_at >= created_at
                                                      THEN first_suspended_at ELSE changed_at END
                        WHERE id = :id AND state = 'suspended'
                        RETURNING *""")
                .bind("id", delivery)
                .bind("retries", retries)
                .bind("at", at)
                .bind("now", now)
                .map((row, context) -> RowMappers.dispatchMessage(row))
                .findOne());
    }

    /** Reschedules a pending delivery's next attempt to now. An attempt that waits for a consumer is abandoned. */
    public Optional<DispatchMessage> retryNow(UUID delivery, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET attempts = attempts + CAST(deadline IS NOT NULL AS integer), deadline = NULL, retries = 0,
                            next_attempt_at = :now, changed_at = :now
                        WHERE id = :id AND state = 'pending' AND (next_attempt_at > :now OR deadline IS NOT NULL)
                        RETURNING *""")
                .bind("id", delivery)
                .bind("now", now)
                .map((row, context) -> RowMappers.dispatchMessage(row))
                .findOne());
    }

    /** Terminates an unsettled delivery, and keeps its last error. */
    public boolean terminate(UUID delivery, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET state = 'terminated', next_attempt_at = NULL, deadline = NULL, changed_at = :now
                        WHERE id = :id AND state IN ('pending', 'suspended')""")
                        .bind("id", delivery)
                        .bind("now", now)
                        .execute());
    }

    /**
     * Returns a page of the messages that were suspended at or before {@code before}, ordered by id.
     *
     * @param outlet null to match every outlet, and also messages without an outlet
     * @param code null to match every error code
     */
    public List<UUID> findSuspendedAfter(
            UUID after, @Nullable String outlet, @Nullable String code, Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT DISTINCT message FROM cloakroom.suspension
                        WHERE message > :after AND since <= :before
                          AND (CAST(:outlet AS text) IS NULL OR outlet = :outlet)
                          AND (CAST(:code AS text) IS NULL OR code = :code)
                        ORDER BY message LIMIT :limit""")
                .bind("after", after)
                .bind("before", before)
                .bind("outlet", outlet)
                .bind("code", code)
                .bind("limit", limit)
                .mapTo(UUID.class)
                .list());
    }

    /** Returns the given messages that were suspended after {@code time}. A null outlet or code matches any. */
    public Set<UUID> filterSuspendedSince(
            List<UUID> messages, @Nullable String outlet, @Nullable String code, Instant time) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT message FROM cloakroom.suspension
                        WHERE message = ANY (:messages) AND since > :time
                          AND (CAST(:outlet AS text) IS NULL OR outlet = :outlet) AND (CAST(:code AS text) IS NULL OR code = :code)""")
                .bindArray("messages", UUID.class, messages)
                .bind("time", time)
                .bind("outlet", outlet)
                .bind("code", code)
                .mapTo(UUID.class)
                .set());
    }

    /**
     * Returns the given messages whose payload is kept after the last delivery, because of the inbox's {@code keep}.
     */
    public Set<UUID> filterKept(List<UUID> messages) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT id FROM cloakroom.message WHERE id = ANY (:ids) AND keep_millis IS DISTINCT FROM 0")
                .bindArray("ids", UUID.class, messages)
                .mapTo(UUID.class)
                .set());
    }

    /**
     * Suspends the deliveries whose outlet is not configured on any node. This changes no claim, so it needs no
     * transaction or lock.
     *
     * @return the number of deliveries that were suspended
     */
    public int suspendWithoutOutlet(Instant now) {
        return direct.withHandle(handle -> handle.createUpdate("""
                        WITH steps AS (
                        UPDATE cloakroom.delivery
                        SET state = 'suspended', attempts = attempts + CAST(deadline IS NOT NULL AS integer),
                            next_attempt_at = NULL, deadline = NULL, changed_at = :now,
                            error_code = 'no-outlet', error_category = 'permanent',
                            error_description = 'Outlet ' || outlet || ' is no longer in the configuration. '
                                || 'Put it back and retry, or resend to another outlet and terminate this delivery.'
                        WHERE id IN (SELECT id FROM cloakroom.delivery
                                     WHERE outlet NOT IN (SELECT unnest(outlets) FROM cloakroom.node)
                                       AND (state = 'pending' OR (state = 'suspended' AND error_code <> 'no-outlet'))
                                     FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING message, 'error' AS level, 'suspended' AS step, outlet, error_code AS code,
                                  error_description AS text, CAST(NULL AS bigint) AS duration_ms)
                        """ + EventDao.INSERT_STEPS)
                .bind("node", node)
                .bind("now", now)
                .execute());
    }
}
