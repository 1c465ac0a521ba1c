package dev.cloakroom.sql.delivery;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.jdbc.RowMappers;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Jdbi;

/**
 * Stores the deadlines of attempts whose placeholder was forwarded to a consumer, and that wait for its ACK or NACK.
 */
public final class DeadlineDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    public DeadlineDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * An attempt whose deadline has passed.
     *
     * @param fetched whether a consumer ever requested the payload
     */
    public record ExpiredAttempt(AttemptId attemptId, boolean fetched) {}

    /**
     * Sets the deadline in the current thread's transaction, unless an earlier fetch by a consumer has already set one.
     * Returns false if the attempt is not the current one.
     */
    public boolean start(AttemptId attemptId, Instant deadline, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET fetched = deadline IS NOT NULL, deadline = coalesce(deadline, :deadline),
                            next_attempt_at = NULL, changed_at = :now
                        WHERE""" + DeliveryDao.IS_CURRENT_ATTEMPT)
                        .bindMethods(attemptId)
                        .bind("deadline", deadline)
                        .bind("now", now)
                        .execute());
    }

    /**
     * Records that a consumer requested the payload, and resets the deadline. Does nothing unless the attempt is
     * current.
     */
    public void recordFetch(AttemptId attemptId, Instant deadline) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.delivery SET fetched = TRUE, deadline = :deadline, next_attempt_at = NULL WHERE"
                                + DeliveryDao.IS_CURRENT_ATTEMPT)
                .bindMethods(attemptId)
                .bind("deadline", deadline)
                .execute());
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
                        new AttemptId(
                                RowMappers.id(row, "message"), RowMappers.id(row, "id"), row.getInt("attempts") + 1),
                        row.getBoolean("fetched")))
                .list());
    }
}
