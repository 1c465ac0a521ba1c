package dev.cloakroom.sql.delivery;

import dev.cloakroom.sql.jdbc.RowMappers;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * Orders the deliveries of a batch to an ordered outlet. Each delivery except the first waits, without a placeholder,
 * until all earlier ones are settled. Changes require the current thread's transaction. In the table {@code delivery},
 * the column {@code line} identifies the ordered batch, and {@code place} is the position in it.
 */
public final class OrderingDao {
    private final Jdbi transactional;

    public OrderingDao(Jdbi transactional) {
        this.transactional = transactional;
    }

    /** Returns the given messages that have a delivery in an ordered batch. */
    public Set<UUID> filterOrdered(List<UUID> messages) {
        return transactional.withHandle(handle -> handle.createQuery(
                        "SELECT message FROM cloakroom.delivery WHERE message = ANY (:ids) AND line IS NOT NULL")
                .bindArray("ids", UUID.class, messages)
                .mapTo(UUID.class)
                .set());
    }

    public boolean isOrdered(UUID delivery) {
        return transactional.withHandle(
                handle -> handle.select("SELECT line IS NOT NULL FROM cloakroom.delivery WHERE id = ?", delivery)
                        .mapTo(Boolean.class)
                        .one());
    }

    /**
     * Unblocks the first unsettled delivery of an ordered batch. Call this once the given message's delivery is fully
     * settled. Returns empty if no delivery is left, or if it was already unblocked.
     */
    public Optional<DispatchMessage> unblockNext(UUID message, String outlet, Instant now) {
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
                .map((row, context) -> RowMappers.dispatchMessage(row))
                .findOne());
    }
}
