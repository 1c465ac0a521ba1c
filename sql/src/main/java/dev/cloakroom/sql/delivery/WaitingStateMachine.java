package dev.cloakroom.sql.delivery;

import dev.cloakroom.spi.model.AttemptId;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.Query;

/**
 * Makes the changes to the table {@code delivery} that flow control needs. They never change a delivery's state or its attempts.
 *
 * <p>A <em>waiting</em> delivery has no placeholder, so it costs no memory. It is <em>released</em> by publishing one. A method requires
 * the current thread's transaction, unless it says that it commits at once.
 */
public final class WaitingStateMachine {

    private static final String WAITING = " outlet = :outlet AND state = 'pending' AND dispatch = 'waiting' ";

    /** A store's branch can commit later than the catalog's. Until then, a new delivery has no payload to read. */
    private static final String COMMITTED =
            " AND (created_by = ANY (ARRAY(SELECT id FROM cloakroom.transaction_log))) IS NOT TRUE ";

    /** Matches the deliveries whose retry is scheduled for later. One that is nearly due may already be running on another node. */
    private static final String IN_BACKOFF = """
             outlet = :outlet AND state = 'pending' AND failing_since IS NOT NULL AND next_attempt_at > :now + INTERVAL '1 second'
             AND next_attempt_at > changed_at AND dispatch IS NULL AND changed_at >= :since AND NOT waits
            """;

    private final Jdbi direct;
    private final Jdbi transactional;

    public WaitingStateMachine(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** A delivery whose placeholder the caller must publish, and the size of its payload. */
    public record Released(DispatchMessage dispatch, long size) {}

    /** Which waiting deliveries to release first. */
    public enum Order {
        OLDEST("ORDER BY waiting_since, id"),
        /** Only those that have never failed, newest first. */
        NEWEST_UNTRIED("AND failures = 0 ORDER BY waiting_since DESC, id DESC");

        private final String sql;

        Order(String sql) {
            this.sql = sql;
        }
    }

    /** Makes deliveries wait instead of running their current attempts. One that was released keeps its turn. */
    public void markWaiting(List<AttemptId> attemptIds, Instant now) {
        transactional.useHandle(handle -> DeliverySqlConditions.bindAttemptIds(
                        attemptIds,
                        handle.createQuery(
                                """
                UPDATE cloakroom.delivery d
                SET dispatch = 'waiting', next_attempt_at = NULL, changed_at = :now,
                    waiting_since = CASE WHEN dispatch = 'released' THEN waiting_since ELSE :now END
                FROM""" + DeliverySqlConditions.ATTEMPT_IDS + "WHERE" + DeliverySqlConditions.OPEN_ATTEMPT
                                        + "AND state = 'pending' AND attempts = t.attempt - 1 AND deadline IS NULL RETURNING id"))
                .bind("now", now)
                .mapTo(UUID.class)
                .list());
    }

    public List<Released> release(String outlet, Order order, int limit, Instant now) {
        return transactional.withHandle(
                handle -> release(handle.createQuery(releaseStatement("", order.sql)), outlet, limit, now));
    }

    /**
     * Releases the deliveries that have been failing, or waiting for a destination that is down, since before the given time. The wait
     * then counts as the start of their series of attempts.
     */
    public List<Released> releaseOverdue(String outlet, Instant downSince, Instant before, int limit, Instant now) {
        String statement = releaseStatement(
                ", failing_since = coalesce(failing_since, greatest(waiting_since, :downSince))",
                overdue(downSince, before));
        return transactional.withHandle(handle -> release(
                handle.createQuery(statement).bind("downSince", downSince).bind("before", before), outlet, limit, now));
    }

    /** Whether {@link #releaseOverdue} would release anything. It needs no transaction. */
    public boolean anyOverdue(String outlet, Instant downSince, Instant before) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT TRUE FROM cloakroom.delivery WHERE" + WAITING + overdue(downSince, before) + " LIMIT 1")
                .bind("outlet", outlet)
                .bind("before", before)
                .mapTo(Boolean.class)
                .findOne()
                .isPresent());
    }

    /** Records that released deliveries have begun their attempts. Commits at once. */
    public void markStarted(List<UUID> deliveries) {
        direct.useHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.delivery SET dispatch = NULL
                WHERE id IN (SELECT id FROM cloakroom.delivery WHERE id = ANY (:ids) AND dispatch = 'released' FOR NO KEY UPDATE SKIP LOCKED)""")
                .bindArray("ids", UUID.class, deliveries)
                .execute());
    }

    /** Ends the backoff of the deliveries that have failed since the given time, so that they wait for their release instead. Commits at once. */
    public void cancelBackoff(String outlet, Instant since, Instant now) {
        cancelBackoff(outlet, since, now, "");
    }

    /** Like {@link #cancelBackoff}, but only for the delivery that has waited longest, and only if the outlet has another pending one. */
    public boolean cancelOneBackoff(String outlet, Instant since, Instant now) {
        return 0
                < cancelBackoff(
                        outlet,
                        since,
                        now,
                        "AND EXISTS (SELECT FROM cloakroom.delivery WHERE outlet = :outlet AND state = 'pending' ORDER BY created_at OFFSET 1) ORDER BY changed_at LIMIT 1");
    }

    /** Notes that the keys of these messages may be free. Call it once their deliveries are fully settled. Returns whether any had a key. */
    public boolean checkKeysOf(List<UUID> messages) {
        return 0
                < transactional.withHandle(handle -> handle.createUpdate("""
                INSERT INTO cloakroom.order_check (outlet, order_key)
                SELECT DISTINCT outlet, order_key FROM cloakroom.delivery WHERE message = ANY (:ids) AND order_key IS NOT NULL""")
                        .bindArray("ids", UUID.class, messages)
                        .execute());
    }

    /**
     * Goes through a page of the keys that may be free, and unblocks the first delivery of each key that has no other in progress. That
     * delivery then waits for its release. Only one node does this at a time. Commits at once, and returns whether the page was full.
     */
    public boolean unblockKeys(int limit, Instant now) {
        return direct.inTransaction(handle -> {
            if (!handle.select(
                            "SELECT pg_try_advisory_xact_lock(CAST(CAST(CAST('cloakroom.order_check' AS regclass) AS oid) AS bigint))")
                    .mapTo(Boolean.class)
                    .one()) {
                return false;
            }
            // A transaction in doubt can hold a delivery's lock for a long time, so its key is checked again later.
            return limit
                    == handle.createQuery("""
                    WITH checked AS (
                        DELETE FROM cloakroom.order_check WHERE id = ANY (ARRAY(SELECT id FROM cloakroom.order_check ORDER BY id LIMIT :limit))
                        RETURNING outlet, order_key),
                    committing AS MATERIALIZED (
                        SELECT outlet, order_key FROM cloakroom.delivery
                        WHERE state = 'delivered' AND delivered_by = ANY (ARRAY(SELECT id FROM cloakroom.transaction_log))),
                    heads AS MATERIALIZED (
                        SELECT head.id, k.* FROM (SELECT * FROM checked EXCEPT SELECT * FROM committing) k,
                             LATERAL (SELECT id, waits FROM cloakroom.delivery
                                      WHERE outlet = k.outlet AND order_key = k.order_key AND state IN ('pending', 'suspended')
                                      ORDER BY waits, order_place LIMIT 1) head
                        WHERE head.waits),
                    unblocked AS (
                        UPDATE cloakroom.delivery
                        SET waits = FALSE, dispatch = 'waiting', waiting_since = :now, next_attempt_at = NULL, changed_at = :now
                        WHERE id = ANY (ARRAY(SELECT id FROM cloakroom.delivery WHERE id = ANY (ARRAY(SELECT id FROM heads))
                                              FOR NO KEY UPDATE SKIP LOCKED))
                        RETURNING id),
                    skipped AS (
                        INSERT INTO cloakroom.order_check (outlet, order_key)
                        SELECT outlet, order_key FROM heads WHERE id NOT IN (SELECT id FROM unblocked))
                    SELECT count(*) FROM checked""")
                            .bind("limit", limit)
                            .bind("now", now)
                            .mapTo(Integer.class)
                            .one();
        });
    }

    private int cancelBackoff(String outlet, Instant since, Instant now, String choice) {
        return direct.withHandle(
                handle -> handle.createUpdate("""
                UPDATE cloakroom.delivery SET dispatch = 'waiting', waiting_since = changed_at, next_attempt_at = NULL, changed_at = :now
                WHERE id = ANY (ARRAY(SELECT id FROM cloakroom.delivery WHERE""" + IN_BACKOFF + choice + " FOR NO KEY UPDATE SKIP LOCKED))")
                        .bind("outlet", outlet)
                        .bind("since", since)
                        .bind("now", now)
                        .execute());
    }

    /** Each of the two conditions has an index. Until the outage itself is old enough, only a delivery that has failed can be overdue. */
    private static String overdue(Instant downSince, Instant before) {
        return downSince.isAfter(before)
                ? "AND failing_since <= :before ORDER BY failing_since"
                : "AND (waiting_since <= :before OR failing_since <= :before)";
    }

    private static String releaseStatement(String moreChanges, String choice) {
        return "WITH released AS (UPDATE cloakroom.delivery SET dispatch = 'released', next_attempt_at = :now, changed_at = :now"
                + moreChanges
                + " WHERE id = ANY (ARRAY(SELECT id FROM cloakroom.delivery WHERE" + WAITING + COMMITTED + choice
                + " LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)) RETURNING *)"
                + " SELECT *, (SELECT size FROM cloakroom.message WHERE id = message) FROM released ORDER BY waiting_since, id";
    }

    private static List<Released> release(Query statement, String outlet, int limit, Instant now) {
        return statement
                .bind("outlet", outlet)
                .bind("limit", limit)
                .bind("now", now)
                .map((row, context) -> new Released(DeliveryRowMappers.dispatchMessage(row), row.getLong("size")))
                .list();
    }
}
