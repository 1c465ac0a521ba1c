package dev.cloakroom.sql.delivery;

import dev.cloakroom.sql.jdbc.RowMappers;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * Defers retries that are too far in the future for the broker, which keeps every scheduled message in its heap. A
 * deferral (the column {@code parked_for}) applies to one attempt time, so any change of that time cancels it. Changes
 * require the current thread's transaction.
 */
public final class DeferredRetryDao {
    private static final String DUE = " parked_for = next_attempt_at AND parked_for <= :until ";

    private final Jdbi direct;
    private final Jdbi transactional;

    public DeferredRetryDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    public void defer(UUID delivery) {
        transactional.useHandle(handle ->
                handle.execute("UPDATE cloakroom.delivery SET parked_for = next_attempt_at WHERE id = ?", delivery));
    }

    public boolean anyDue(Instant until) {
        return direct.withHandle(
                handle -> handle.createQuery("SELECT min(parked_for) IS NOT NULL FROM cloakroom.delivery WHERE" + DUE)
                        .bind("until", until)
                        .mapTo(Boolean.class)
                        .one());
    }

    /**
     * Ends the deferral of a page of retries that are due by {@code until}. The caller must publish their placeholders.
     */
    public List<DispatchMessage> takeDue(Instant until, Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery SET parked_for = NULL, changed_at = :now
                        WHERE id IN (SELECT id FROM cloakroom.delivery WHERE <due>
                                     ORDER BY parked_for LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING *""")
                .define("due", DUE)
                .bind("until", until)
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> RowMappers.dispatchMessage(row))
                .list());
    }
}
