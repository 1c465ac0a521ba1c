package dev.cloakroom.sql.delivery;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Finds deliveries whose placeholder or notification the broker has lost. */
public final class LostPlaceholderDao {
    private final Jdbi direct;

    public LostPlaceholderDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * Counts the placeholders that should have been on the outlets' queue since {@code before}. If {@code forwarded} is
     * true, counts instead those that were lost with the consumer queue.
     */
    public long countExpected(Collection<String> outlets, boolean forwarded, Instant before) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT count(*) FROM cloakroom.delivery WHERE outlet = ANY (:outlets) AND changed_at < :before AND"
                                + DeliverySqlConditions.expectsPlaceholder(forwarded))
                .bindArray("outlets", String.class, outlets)
                .bind("before", before)
                .mapTo(Long.class)
                .one());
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
                        Columns.id(row, "message"),
                        Columns.id(row, "id"),
                        row.getString("outlet"),
                        row.getInt("attempts"),
                        new DeliveryError(
                                row.getString("error_code"),
                                DeliveryError.Category.valueOf(
                                        row.getString("error_category").toUpperCase(Locale.ROOT)),
                                row.getString("error_description"))))
                .list());
    }

    /**
     * Returns the deliveries that are still blocked in an ordered batch, although all earlier ones were settled before
     * the given time.
     */
    public List<DispatchMessage> findStalledInBatch(Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT * FROM cloakroom.delivery d
                        WHERE waits AND line IS NOT NULL AND state = 'pending' AND NOT EXISTS (
                            SELECT FROM cloakroom.visible_delivery e
                            WHERE e.line = d.line AND e.outlet = d.outlet AND e.place < d.place
                              AND (e.state IN ('pending', 'suspended') OR e.changed_at >= :before))
                        LIMIT :limit""")
                .bind("before", before)
                .bind("limit", limit)
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .list());
    }

    /** Returns the first delivery of each key whose deliveries are all still blocked, although nothing is left to unblock one. */
    public List<DispatchMessage> findStalledKeys(Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
        SELECT * FROM (SELECT DISTINCT ON (outlet, order_key) * FROM cloakroom.delivery
                       WHERE order_key IS NOT NULL AND state IN ('pending', 'suspended')
                       ORDER BY outlet, order_key, waits, order_place) head
        WHERE waits AND created_at < :before
          AND (outlet, order_key) NOT IN (SELECT outlet, order_key FROM cloakroom.order_check)
          AND NOT EXISTS (SELECT FROM cloakroom.delivery e
                          WHERE e.outlet = head.outlet AND e.order_key = head.order_key AND e.changed_at >= :before)
        LIMIT :limit""")
                .bind("before", before)
                .bind("limit", limit)
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .list());
    }
}
