package dev.cloakroom.sql;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * The next attempts that are too far off for the broker, which keeps every scheduled message in its heap. A delivery
 * is parked for one time, so whatever changes its next attempt also ends that. Changes need the thread's transaction.
 */
public final class Parking {
    private static final String DUE = " parked_for = next_attempt_at AND parked_for <= :until ";

    private final Jdbi direct;
    private final Jdbi transactional;

    Parking(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    public void park(UUID delivery) {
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

    /** Takes out some that are due by then. The caller publishes their placeholders. */
    public List<Due> takeDue(Instant until, Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery SET parked_for = NULL, changed_at = :now
                        WHERE id IN (SELECT id FROM cloakroom.delivery WHERE <due>
                                     ORDER BY parked_for LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING *""")
                .define("due", DUE)
                .bind("until", until)
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> Rows.due(row))
                .list());
    }
}
