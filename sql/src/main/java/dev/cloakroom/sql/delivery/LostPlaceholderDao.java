package dev.cloakroom.sql.delivery;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.sql.jdbc.RowMappers;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * Finds deliveries whose placeholder or notification the broker has lost. Changes require the current thread's
 * transaction.
 */
public final class LostPlaceholderDao {
    /** Matches a delivery that should have a placeholder on its outlet's queue. */
    private static final String QUEUED =
            " state = 'pending' AND deadline IS NULL AND NOT waits AND (parked_for = next_attempt_at) IS NOT TRUE ";

    /**
     * Matches a delivery whose placeholder was lost together with its consumer queue. Counting messages cannot detect
     * this, because a consumer may hold any placeholder.
     */
    private static final String FORWARDED = " lost_for = deadline AND NOT fetched ";

    private final Jdbi direct;
    private final Jdbi transactional;

    public LostPlaceholderDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Records that the consumer queue of these outlets was lost, with all its messages. Needs no transaction. */
    public void markConsumerQueueLost(Collection<String> outlets) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.delivery SET lost_for = deadline WHERE outlet = ANY (:outlets) AND deadline IS NOT NULL")
                .bindArray("outlets", String.class, outlets)
                .execute());
    }

    /**
     * Counts the placeholders that should have been on the outlets' queue since {@code before}. If {@code forwarded} is
     * true, counts instead those that were lost with the consumer queue.
     */
    public long countExpected(Collection<String> outlets, boolean forwarded, Instant before) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT count(*) FROM cloakroom.delivery WHERE outlet = ANY (:outlets) AND changed_at < :before AND"
                                + (forwarded ? FORWARDED : QUEUED))
                .bindArray("outlets", String.class, outlets)
                .bind("before", before)
                .mapTo(Long.class)
                .one());
    }

    /**
     * Reschedules a page of the deliveries that {@link #countExpected} counts, which invalidates any placeholder that they still
     * have. The caller must publish new placeholders.
     */
    public List<DispatchMessage> reschedule(Collection<String> outlets, boolean forwarded, Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET next_attempt_at = :now, deadline = NULL, changed_at = :now,
                            attempts = attempts + CAST(deadline IS NOT NULL AS integer)
                        WHERE id IN (SELECT id FROM cloakroom.delivery
                                     WHERE outlet = ANY (:outlets) AND changed_at < :now AND <kind>
                                     LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING *""")
                .define("kind", forwarded ? FORWARDED : QUEUED)
                .bindArray("outlets", String.class, outlets)
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> RowMappers.dispatchMessage(row))
                .list());
    }

    /** A suspension whose NACK has not reached the notifier. */
    public record PendingNack(UUID messageId, UUID deliveryId, String outlet, int attempts, DeliveryError error) {}

    /** The pending NACKs of deliveries that were suspended before the given time. */
    public List<PendingNack> pendingNacks(Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT * FROM cloakroom.delivery
                        WHERE state = 'suspended' AND nack_pending AND changed_at < :before LIMIT :limit""")
                .bind("before", before)
                .bind("limit", limit)
                .map((row, context) -> new PendingNack(
                        RowMappers.id(row, "message"),
                        RowMappers.id(row, "id"),
                        row.getString("outlet"),
                        row.getInt("attempts"),
                        new DeliveryError(
                                row.getString("error_code"),
                                DeliveryError.Category.valueOf(
                                        row.getString("error_category").toUpperCase(Locale.ROOT)),
                                row.getString("error_description"))))
                .list());
    }

    public void markNackHandled(UUID delivery, int attempts) {
        transactional.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.delivery SET nack_pending = FALSE WHERE id = ? AND attempts = ? AND nack_pending",
                delivery,
                attempts));
    }

    /**
     * Returns the deliveries that are still blocked in an ordered batch, although all earlier ones were settled before
     * the given time.
     */
    public List<DispatchMessage> findStalledInBatch(Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT * FROM cloakroom.delivery d
                        WHERE waits AND state = 'pending' AND NOT EXISTS (
                            SELECT FROM cloakroom.visible_delivery e
                            WHERE e.line = d.line AND e.outlet = d.outlet AND e.place < d.place
                              AND (e.state IN ('pending', 'suspended') OR e.changed_at >= :before))
                        LIMIT :limit""")
                .bind("before", before)
                .bind("limit", limit)
                .map((row, context) -> RowMappers.dispatchMessage(row))
                .list());
    }
}
