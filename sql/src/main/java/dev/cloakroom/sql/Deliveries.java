package dev.cloakroom.sql;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.DeliveryError;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * The attempts of deliveries. Every change needs the thread's transaction, and is one conditional update, so a repeated,
 * late or racing one does nothing and answers false. Reads stay outside the transaction, and take no lock.
 */
public final class Deliveries {
    static final String CURRENT = " id = :deliveryId AND state = 'pending' AND attempts = :attempt - 1 ";

    /** The turn has been the current one, or still is, and the delivery is not settled. */
    private static final String OPEN =
            " id = :deliveryId AND message = :messageId AND state IN ('pending', 'suspended') AND attempts >= :attempt - 1 ";

    private final Jdbi direct;
    private final Jdbi transactional;

    Deliveries(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Owes a message to an outlet, under a new id. This replaces a settled delivery, and no other. */
    public Due add(UUID message, String outlet, Instant now) {
        Turn first = new Turn(message, Ids.next(), 1);
        int added = transactional.withHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.delivery AS d (id, message, outlet, state, created_at, changed_at)
                        VALUES (:deliveryId, :messageId, :outlet, 'pending', :now, :now)
                        ON CONFLICT (message, outlet) DO UPDATE
                        SET id = :deliveryId, state = 'pending', created_at = :now, changed_at = :now, attempts = 0, retries = 0, waits = FALSE, failures = 0,
                            failing_since = NULL, error_code = NULL, error_category = NULL, error_description = NULL
                        WHERE d.state IN ('delivered', 'terminated')""")
                .bindMethods(first)
                .bind("outlet", outlet)
                .bind("now", now)
                .execute());
        if (added == 0) {
            throw new IllegalStateException("Message " + message + " is already owed to outlet " + outlet);
        }
        return new Due(outlet, first, null);
    }

    /** Empty if the placeholder is repeated, late or outdated. */
    public Optional<Attempt> due(Due due, Instant now) {
        return attempt(
                due.turn(),
                now,
                CURRENT + "AND NOT waits AND deadline IS NULL AND next_attempt_at IS NOT DISTINCT FROM :at",
                query -> query.bindByType("at", due.at(), Instant.class));
    }

    /** Empty unless the turn's success would count. */
    public Optional<Attempt> open(Turn turn) {
        return attempt(turn, null, OPEN, query -> {});
    }

    /**
     * Ends a delivery in success, even if the turn has been given up meanwhile.
     *
     * @param transaction the id of the thread's transaction
     * @return the number of attempts, or empty if it was settled already
     */
    public Optional<Integer> deliver(Turn turn, String transaction, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET state = 'delivered', attempts = greatest(attempts, :attempt), delivered_by = :transaction,
                            changed_at = :now, next_attempt_at = NULL, deadline = NULL,
                            error_code = NULL, error_category = NULL, error_description = NULL
                        WHERE""" + OPEN + "RETURNING attempts")
                .bindMethods(turn)
                .bind("transaction", transaction)
                .bind("now", now)
                .mapTo(Integer.class)
                .findOne());
    }

    /**
     * Ends the current turn in failure.
     *
     * @param nextAttemptAt null to suspend the delivery
     */
    public boolean fail(Turn turn, DeliveryError error, @Nullable Instant nextAttemptAt, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET state = :state, attempts = :attempt, next_attempt_at = :next, deadline = NULL, changed_at = :now,
                            failures = failures + 1, failing_since = coalesce(failing_since, :now),
                            error_code = :code, error_category = lower(:category), error_description = :description
                        WHERE""" + CURRENT)
                        .bindMethods(turn)
                        .bindMethods(error)
                        .bind("state", nextAttemptAt == null ? "suspended" : "pending")
                        .bindByType("next", nextAttemptAt, Instant.class)
                        .bind("now", now)
                        .execute());
    }

    private Optional<Attempt> attempt(Turn turn, @Nullable Instant begunAt, String condition, Consumer<Query> values) {
        return direct.withHandle(handle -> {
            Query query = handle.createQuery("""
                            SELECT m.*, d.outlet, d.retries, d.failures, d.failing_since, d.changed_at
                            FROM (SELECT * FROM cloakroom.delivery WHERE <condition>) d
                            JOIN cloakroom.message m ON m.id = d.message""").define("condition", condition).bindMethods(turn);
            values.accept(query);
            return query.map((row, context) -> new Attempt(
                            turn,
                            row.getString("outlet"),
                            Rows.facts(row),
                            row.getInt("retries"),
                            row.getInt("failures"),
                            Rows.optionalInstant(row, "failing_since"),
                            requireNonNullElse(begunAt, Rows.instant(row, "changed_at"))))
                    .findOne();
        });
    }
}
