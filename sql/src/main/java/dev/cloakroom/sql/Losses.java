package dev.cloakroom.sql;

import dev.cloakroom.protocol.DeliveryError;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Finds the work whose message on the broker has been lost. Changes need the thread's transaction. */
public final class Losses {
    /** A delivery that has a placeholder on its outlet's queue. */
    private static final String QUEUED =
            " state = 'pending' AND deadline IS NULL AND NOT waits AND (parked_for = next_attempt_at) IS NOT TRUE ";

    /** One whose placeholder went with its consumers' queue. No count tells that, since a consumer may hold any. */
    private static final String FORWARDED = " lost_for = deadline AND NOT fetched ";

    private final Jdbi direct;
    private final Jdbi transactional;

    Losses(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Notes that the queue of these outlets' consumers is gone, with all that it held. It needs no transaction. */
    public void noteLost(Collection<String> outlets) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.delivery SET lost_for = deadline WHERE outlet = ANY (:outlets) AND deadline IS NOT NULL")
                .bindArray("outlets", String.class, outlets)
                .execute());
    }

    /** How many placeholders the outlets' queue must have held ever since {@code before}, or else their consumers' has lost. */
    public long owed(Collection<String> outlets, boolean forwarded, Instant before) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT count(*) FROM cloakroom.delivery WHERE outlet = ANY (:outlets) AND changed_at < :before AND"
                                + (forwarded ? FORWARDED : QUEUED))
                .bindArray("outlets", String.class, outlets)
                .bind("before", before)
                .mapTo(Long.class)
                .one());
    }

    /** Gives some of those a new time, which outdates any placeholder that they still have. The caller publishes new ones. */
    public List<Due> renew(Collection<String> outlets, boolean forwarded, Instant now, int limit) {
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
                .map((row, context) -> Rows.due(row))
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
                        Rows.id(row, "message"),
                        Rows.id(row, "id"),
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

    /** The deliveries that still wait in a line, though all before them were settled before the time. */
    public List<Due> stalledInLine(Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT * FROM cloakroom.delivery d
                        WHERE waits AND state = 'pending' AND NOT EXISTS (
                            SELECT FROM cloakroom.visible_delivery e
                            WHERE e.line = d.line AND e.outlet = d.outlet AND e.place < d.place
                              AND (e.state IN ('pending', 'suspended') OR e.changed_at >= :before))
                        LIMIT :limit""")
                .bind("before", before)
                .bind("limit", limit)
                .map((row, context) -> Rows.due(row))
                .list());
    }
}
