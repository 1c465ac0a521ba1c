package dev.cloakroom.sql;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * The deliveries of one batch to an ordered outlet. Each but the first waits, with no placeholder, until all before it
 * are settled. Changes need the thread's transaction.
 */
public final class Lines {
    private final Jdbi transactional;

    Lines(Jdbi transactional) {
        this.transactional = transactional;
    }

    /** Those of the messages that have a delivery in a line. */
    public Set<UUID> among(List<UUID> messages) {
        return transactional.withHandle(handle -> handle.createQuery(
                        "SELECT message FROM cloakroom.delivery WHERE message = ANY (:ids) AND line IS NOT NULL")
                .bindArray("ids", UUID.class, messages)
                .mapTo(UUID.class)
                .set());
    }

    public boolean has(UUID delivery) {
        return transactional.withHandle(
                handle -> handle.select("SELECT line IS NOT NULL FROM cloakroom.delivery WHERE id = ?", delivery)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** Lets the first unsettled delivery go, in the line of one whose settling is complete. Empty if it has gone. */
    public Optional<Due> advance(UUID message, String outlet, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery SET waits = FALSE, changed_at = :now
                        WHERE waits AND state IN ('pending', 'suspended') AND id = (
                            SELECT id FROM cloakroom.visible_delivery
                            WHERE line = (SELECT line FROM cloakroom.delivery WHERE message = :message AND outlet = :outlet)
                              AND outlet = :outlet AND state IN ('pending', 'suspended')
                            ORDER BY place LIMIT 1)
                        RETURNING *""")
                .bind("message", message)
                .bind("outlet", outlet)
                .bind("now", now)
                .map((row, context) -> Rows.due(row))
                .findOne());
    }
}
