package dev.cloakroom.sql.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.jdbc.RowMappers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * Reads and updates delivery attempts. Every change requires the current thread's transaction and is one conditional
 * update, so a repeated, late or concurrent change has no effect, which its result shows. Reads run outside the
 * transaction and take no lock.
 */
public final class DeliveryDao {
    static final String IS_CURRENT_ATTEMPT = " id = :deliveryId AND state = 'pending' AND attempts = :attempt - 1 ";

    private static final String ATTEMPT_IDS =
            " unnest(:messages, :deliveries, :attempts) AS t (message, delivery, attempt) ";

    /** Matches if the attempt is or was the current one, and the delivery is not settled. */
    private static final String OPEN = """
         d.id = ANY (:deliveries) AND d.id = t.delivery AND d.message = t.message
         AND d.state IN ('pending', 'suspended') AND d.attempts >= t.attempt - 1
        """;

    private final Jdbi direct;
    private final Jdbi transactional;

    public DeliveryDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * Creates a delivery with a new id. It replaces a settled delivery to the same outlet, and fails on an unsettled
     * one.
     */
    public DispatchMessage add(UUID message, String outlet, Instant now) {
        AttemptId first = new AttemptId(message, Ids.next(), 1);
        int added = transactional.withHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.delivery AS d (id, message, outlet, state, created_at, changed_at)
                        VALUES (:deliveryId, :messageId, :outlet, 'pending', :now, :now)
                        ON CONFLICT (message, outlet) DO UPDATE
                        SET id = :deliveryId, state = 'pending', created_at = :now, changed_at = :now, attempts = 0, retries = 0, waits = FALSE, failures = 0,
                            failing_since = NULL, error_code = NULL, error_category = NULL, error_description = NULL
                        WHERE d.state IN ('delivered', 'terminated')""")
                .bindMethods(first)
                .bind("outlet", outlet)
                .bind("now", now)
                .execute());
        if (added == 0) {
            throw new IllegalStateException(
                    "Message " + message + " already has an unsettled delivery to outlet " + outlet);
        }
        return new DispatchMessage(outlet, first, null);
    }

    /** Returns the attempts to run for these placeholders, and omits those that are repeated, late or outdated. */
    public List<Attempt> findDue(List<DispatchMessage> placeholders, Instant now) {
        return attempts(
                placeholders.stream().map(DispatchMessage::attemptId).toList(),
                now,
                row -> row.getString("state").equals("pending")
                        && !row.getBoolean("waits")
                        && row.getObject("deadline") == null
                        && row.getInt("attempts") == row.getInt("attempt") - 1
                        && placeholders.contains(new DispatchMessage(
                                row.getString("outlet"),
                                attemptId(row),
                                RowMappers.optionalInstant(row, "next_attempt_at"))));
    }

    /** Returns the attempt if its success would still be accepted. */
    public Optional<Attempt> findOpen(AttemptId attemptId) {
        return attempts(List.of(attemptId), null, row -> true).stream().findFirst();
    }

    /**
     * Marks deliveries as delivered, even if their attempts have been abandoned in the meantime.
     *
     * @param transaction the id of the current thread's transaction
     * @return the number of attempts by delivery id, for each delivery that was not already settled
     */
    public Map<UUID, Integer> markDelivered(List<AttemptId> attemptIds, String transaction, Instant now) {
        return transactional.withHandle(handle -> bind(
                        attemptIds, handle.createQuery("""
            UPDATE cloakroom.delivery d
            SET state = 'delivered', attempts = greatest(attempts, t.attempt), delivered_by = :transaction,
                changed_at = :now, next_attempt_at = NULL, deadline = NULL,
                error_code = NULL, error_category = NULL, error_description = NULL
            FROM""" + ATTEMPT_IDS + "WHERE" + OPEN + "RETURNING id, attempts"))
                .bind("transaction", transaction)
                .bind("now", now)
                .map((row, context) -> Map.entry(RowMappers.id(row, "id"), row.getInt("attempts")))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /**
     * Makes deliveries show as delivered once their ACK has arrived, even if their transaction's record could not be
     * removed from the transaction log.
     */
    public void confirm(List<UUID> deliveries) {
        transactional.useHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery SET delivered_by = NULL
                        WHERE id = ANY (:ids) AND delivered_by = ANY (ARRAY(SELECT id FROM cloakroom.transaction_log))""")
                .bindArray("ids", UUID.class, deliveries)
                .execute());
    }

    /**
     * Records that the current attempt failed. Returns false if the attempt is not the current one.
     *
     * @param nextAttemptAt the time of the next attempt, or null to suspend the delivery
     */
    public boolean markFailed(AttemptId attemptId, DeliveryError error, @Nullable Instant nextAttemptAt, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET state = :state, attempts = :attempt, next_attempt_at = :next, deadline = NULL, changed_at = :now,
                            failures = failures + 1, failing_since = coalesce(failing_since, :now),
                            nack_pending = (:state = 'suspended'),
                            error_code = :code, error_category = lower(:category), error_description = :description
                        WHERE""" + IS_CURRENT_ATTEMPT)
                        .bindMethods(attemptId)
                        .bindMethods(error)
                        .bind("state", nextAttemptAt == null ? "suspended" : "pending")
                        .bindByType("next", nextAttemptAt, Instant.class)
                        .bind("now", now)
                        .execute());
    }

    private interface Condition {
        boolean holds(ResultSet row) throws SQLException;
    }

    private List<Attempt> attempts(List<AttemptId> attemptIds, @Nullable Instant begunAt, Condition condition) {
        return direct.withHandle(handle -> bind(
                        attemptIds.stream().distinct().toList(),
                        handle.createQuery("""
            SELECT m.*, t.delivery, t.attempt, d.outlet, d.state, d.attempts, d.waits, d.deadline, d.next_attempt_at,
                   d.retries, d.failures, d.failing_since, d.changed_at,
                   (SELECT store FROM cloakroom.payload p WHERE p.id = m.id AND p.state = 'staged') AS store,
                   m.keep_millis = 0 AND NOT EXISTS (
                       SELECT FROM cloakroom.visible_delivery o
                       WHERE o.message = m.id AND o.id != d.id AND o.state IN ('pending', 'suspended')) AS is_last_claim
            FROM cloakroom.delivery d JOIN cloakroom.message m ON m.id = d.message,""" + ATTEMPT_IDS + "WHERE m.id = ANY (:messages) AND" + OPEN))
                .reduceResultSet(new ArrayList<Attempt>(), (found, row, context) -> {
                    if (condition.holds(row)) {
                        found.add(new Attempt(
                                attemptId(row),
                                row.getString("outlet"),
                                RowMappers.metadata(row),
                                row.getInt("retries"),
                                row.getInt("failures"),
                                RowMappers.optionalInstant(row, "failing_since"),
                                requireNonNullElse(begunAt, RowMappers.instant(row, "changed_at")),
                                row.getString("store"),
                                row.getBoolean("is_last_claim")));
                    }
                    return found;
                }));
    }

    private static Query bind(List<AttemptId> attemptIds, Query query) {
        return query.bindArray(
                        "messages",
                        UUID.class,
                        attemptIds.stream().map(AttemptId::messageId).toList())
                .bindArray(
                        "deliveries",
                        UUID.class,
                        attemptIds.stream().map(AttemptId::deliveryId).toList())
                .bindArray(
                        "attempts",
                        Integer.class,
                        attemptIds.stream().map(AttemptId::attempt).toList());
    }

    private static AttemptId attemptId(ResultSet row) throws SQLException {
        return new AttemptId(RowMappers.id(row, "id"), RowMappers.id(row, "delivery"), row.getInt("attempt"));
    }
}
