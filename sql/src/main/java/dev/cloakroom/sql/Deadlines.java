package dev.cloakroom.sql;

import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Jdbi;

/** The timers of attempts whose placeholder has gone to a consumer, and which wait for its answer. */
public final class Deadlines {
    private final Jdbi direct;
    private final Jdbi transactional;

    Deadlines(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * A turn whose time is up.
     *
     * @param fetched whether a consumer ever asked for the payload
     */
    public record Missed(Turn turn, boolean fetched) {}

    /**
     * Starts the timer in the thread's transaction, unless a consumer's fetch came first and has. False if the turn is
     * not the current one.
     */
    public boolean start(Turn turn, Instant deadline, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET fetched = deadline IS NOT NULL, deadline = coalesce(deadline, :deadline),
                            next_attempt_at = NULL, changed_at = :now
                        WHERE""" + Deliveries.CURRENT)
                        .bindMethods(turn)
                        .bind("deadline", deadline)
                        .bind("now", now)
                        .execute());
    }

    /** Notes that a consumer is at work, and sets the timer anew, if the turn is the current one. */
    public void fetched(Turn turn, Instant deadline) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.delivery SET fetched = TRUE, deadline = :deadline, next_attempt_at = NULL WHERE"
                                + Deliveries.CURRENT)
                .bindMethods(turn)
                .bind("deadline", deadline)
                .execute());
    }

    public boolean anyMissed(Instant now) {
        return direct.withHandle(
                handle -> handle.select("SELECT (min(deadline) <= ?) IS TRUE FROM cloakroom.delivery", now)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** Locks some turns whose time is up, for the thread's transaction, so that no fetch can come in between. */
    public List<Missed> lockMissed(Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        SELECT message, id, attempts, fetched FROM cloakroom.delivery
                        WHERE deadline <= :now ORDER BY deadline LIMIT :limit
                        FOR NO KEY UPDATE SKIP LOCKED""")
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> new Missed(
                        new Turn(Rows.id(row, "message"), Rows.id(row, "id"), row.getInt("attempts") + 1),
                        row.getBoolean("fetched")))
                .list());
    }
}
