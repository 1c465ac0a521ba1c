package dev.cloakroom.sql.delivery;

import dev.cloakroom.spi.model.AttemptId;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.statement.Query;

/** SQL fragments that a transition shares with the query that finds its deliveries. */
final class DeliverySqlConditions {
    /** Matches if the bound attempt is the one that the delivery runs now or next. */
    static final String CURRENT_ATTEMPT = " id = :deliveryId AND state = 'pending' AND attempts = :attempt - 1 ";

    /** The table {@code t} of the attempts that {@link #bindAttemptIds} binds. */
    static final String ATTEMPT_IDS = " unnest(:messages, :deliveries, :attempts) AS t (message, delivery, attempt) ";

    /** Matches if the attempt {@code t} is or was the current one, and the delivery {@code d} is not settled. */
    static final String OPEN_ATTEMPT = """
         d.id = ANY (:deliveries) AND d.id = t.delivery AND d.message = t.message
         AND d.state IN ('pending', 'suspended') AND d.attempts >= t.attempt - 1
        """;

    static final String DEFERRED_RETRY_DUE = " parked_for = next_attempt_at AND parked_for <= :until ";

    /** Matches a delivery that should have a placeholder on its outlet's queue. */
    private static final String QUEUED =
            " state = 'pending' AND deadline IS NULL AND NOT waits AND (parked_for = next_attempt_at) IS NOT TRUE"
                    + " AND dispatch IS DISTINCT FROM 'waiting' ";

    /**
     * Matches a delivery whose placeholder was lost together with its consumer queue. Counting messages cannot detect
     * this, because a consumer may hold any placeholder.
     */
    private static final String FORWARDED = " lost_for = deadline AND NOT fetched ";

    private DeliverySqlConditions() {}

    static String expectsPlaceholder(boolean forwarded) {
        return forwarded ? FORWARDED : QUEUED;
    }

    static Query bindAttemptIds(List<AttemptId> attemptIds, Query query) {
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
}
