package dev.cloakroom.sql.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.jdbc.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Reads deliveries and attempts. Unless a method says otherwise, it runs outside the transaction and takes no lock. */
public final class DeliveryDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    public DeliveryDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Returns the attempts to run for these placeholders, and omits those that are repeated, late or outdated. */
    public List<Attempt> findDue(List<DispatchMessage> placeholders, Instant now) {
        return attempts(
                placeholders.stream().map(DispatchMessage::attemptId).toList(),
                now,
                row -> row.getString("state").equals("pending")
                        && !row.getBoolean("waits")
                        && !"waiting".equals(row.getString("dispatch"))
                        && row.getObject("deadline") == null
                        && row.getInt("attempts") == row.getInt("attempt") - 1
                        && placeholders.contains(new DispatchMessage(
                                row.getString("outlet"),
                                attemptId(row),
                                Columns.optionalInstant(row, "next_attempt_at"))));
    }

    /** Returns the attempt if its success would still be accepted. */
    public Optional<Attempt> findOpen(AttemptId attemptId) {
        return attempts(List.of(attemptId), null, row -> true).stream().findFirst();
    }

    /**
     * Returns the given messages that have a delivery in an ordered batch. Requires the current thread's transaction.
     * The column {@code line} identifies the ordered batch, and {@code place} is the position in it.
     */
    public Set<UUID> filterOrdered(List<UUID> messages) {
        return transactional.withHandle(handle -> handle.createQuery(
                        "SELECT message FROM cloakroom.delivery WHERE message = ANY (:ids) AND line IS NOT NULL")
                .bindArray("ids", UUID.class, messages)
                .mapTo(UUID.class)
                .set());
    }

    /** Whether the delivery is in an ordered batch, or has a key. Requires the current thread's transaction. */
    public boolean isOrdered(UUID delivery) {
        return transactional.withHandle(handle -> handle.select(
                        "SELECT line IS NOT NULL OR order_key IS NOT NULL FROM cloakroom.delivery WHERE id = ?",
                        delivery)
                .mapTo(Boolean.class)
                .one());
    }

    public boolean anyDeferredRetryDue(Instant until) {
        return direct.withHandle(
                handle -> handle.createQuery("SELECT min(parked_for) IS NOT NULL FROM cloakroom.delivery WHERE"
                                + DeliverySqlConditions.DEFERRED_RETRY_DUE)
                        .bind("until", until)
                        .mapTo(Boolean.class)
                        .one());
    }

    /**
     * An attempt whose deadline has passed.
     *
     * @param fetched whether a consumer ever requested the payload
     */
    public record ExpiredAttempt(AttemptId attemptId, boolean fetched) {}

    /** Returns the ACK timeout of an attempt whose placeholder was handed out over HTTP. */
    public Optional<Duration> polledAckTimeout(AttemptId attemptId) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT polled_ack_millis FROM cloakroom.delivery WHERE id = ? AND polled_attempt = ?",
                        attemptId.deliveryId(),
                        attemptId.attempt())
                .mapTo(Long.class)
                .findOne()
                .map(Duration::ofMillis));
    }

    public boolean anyExpired(Instant now) {
        return direct.withHandle(
                handle -> handle.select("SELECT (min(deadline) <= ?) IS TRUE FROM cloakroom.delivery", now)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** Locks a page of expired attempts in the current thread's transaction, so that no fetch can extend them. */
    public List<ExpiredAttempt> lockExpired(Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        SELECT message, id, attempts, fetched FROM cloakroom.delivery
                        WHERE deadline <= :now ORDER BY deadline LIMIT :limit
                        FOR NO KEY UPDATE SKIP LOCKED""")
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> new ExpiredAttempt(
                        new AttemptId(Columns.id(row, "message"), Columns.id(row, "id"), row.getInt("attempts") + 1),
                        row.getBoolean("fetched")))
                .list());
    }

    private interface Condition {
        boolean holds(ResultSet row) throws SQLException;
    }

    private List<Attempt> attempts(List<AttemptId> attemptIds, @Nullable Instant begunAt, Condition condition) {
        return direct.withHandle(handle -> DeliverySqlConditions.bindAttemptIds(
                        attemptIds.stream().distinct().toList(),
                        handle.createQuery("""
            SELECT m.*, t.delivery, t.attempt, d.outlet, d.state, d.attempts, d.waits, d.dispatch, d.deadline, d.next_attempt_at,
                   d.retries, d.failures, d.failing_since, d.changed_at,
                   (SELECT store FROM cloakroom.payload p WHERE p.id = m.id AND p.state = 'staged') AS store,
                   m.keep_millis = 0 AND NOT EXISTS (SELECT FROM cloakroom.backup) AND NOT EXISTS (
                       SELECT FROM cloakroom.visible_delivery o
                       WHERE o.message = m.id AND o.id != d.id AND o.state IN ('pending', 'suspended')) AS is_last_claim
            FROM cloakroom.delivery d JOIN cloakroom.message m ON m.id = d.message,""" + DeliverySqlConditions.ATTEMPT_IDS + "WHERE m.id = ANY (:messages) AND"
                                + DeliverySqlConditions.OPEN_ATTEMPT))
                .reduceResultSet(new ArrayList<Attempt>(), (found, row, context) -> {
                    if (condition.holds(row)) {
                        found.add(new Attempt(
                                attemptId(row),
                                row.getString("outlet"),
                                DeliveryRowMappers.metadata(row),
                                row.getInt("retries"),
                                row.getInt("failures"),
                                Columns.optionalInstant(row, "failing_since"),
                                requireNonNullElse(begunAt, Columns.instant(row, "changed_at")),
                                row.getString("store"),
                                row.getBoolean("is_last_claim")));
                    }
                    return found;
                }));
    }

    private static AttemptId attemptId(ResultSet row) throws SQLException {
        return new AttemptId(Columns.id(row, "id"), Columns.id(row, "delivery"), row.getInt("attempt"));
    }
}
