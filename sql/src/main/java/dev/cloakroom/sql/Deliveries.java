package dev.cloakroom.sql;

import dev.cloakroom.protocol.DeliveryError;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * The attempts of deliveries. Every change needs the thread's transaction, and is one conditional update. It answers
 * false if its turn is no longer the current one, so a repeated, late or racing change does nothing.
 */
public final class Deliveries {
    private static final String CURRENT = " WHERE id = :deliveryId AND state = 'pending' AND attempts = :attempt - 1";

    private final Jdbi direct;
    private final Jdbi transactional;

    Deliveries(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** A turn that is due, with what it takes to send. */
    public record Attempt(Turn turn, Facts message) {}

    /** Owes a message to an outlet. */
    public Turn add(UUID message, String outlet, Instant now) {
        Turn first = new Turn(message, Ids.next(), outlet, 1);
        transactional.useHandle(handle ->
                handle.createUpdate("""
                INSERT INTO cloakroom.delivery (id, message, outlet, state, changed_at)
                VALUES (:deliveryId, :messageId, :outlet, 'pending', :now)""").bindMethods(first).bind("now", now).execute());
        return first;
    }

    /** Empty if the turn is not the current one. This read stays outside the transaction, and takes no lock. */
    public Optional<Attempt> attempt(Turn turn) {
        return direct.withHandle(handle -> handle.createQuery("SELECT m.* FROM (SELECT * FROM cloakroom.delivery"
                        + CURRENT + ") d JOIN cloakroom.message m ON m.id = d.message")
                .bindMethods(turn)
                .map((row, context) -> new Attempt(turn, Rows.facts(row)))
                .findOne());
    }

    /**
     * Ends a turn in success.
     *
     * @param transaction the id of the thread's transaction
     */
    public boolean deliver(Turn turn, String transaction, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.delivery
                SET state = 'delivered', attempts = :attempt, delivered_by = :transaction, changed_at = :now,
                    next_attempt_at = NULL, error_code = NULL, error_category = NULL, error_description = NULL""" + CURRENT)
                        .bindMethods(turn)
                        .bind("transaction", transaction)
                        .bind("now", now)
                        .execute());
    }

    /** Ends a turn in failure, with another to follow. */
    public boolean fail(Turn turn, DeliveryError error, Instant nextAttemptAt, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.delivery
                SET attempts = :attempt, next_attempt_at = :next, changed_at = :now,
                    error_code = :code, error_category = lower(:category), error_description = :description""" + CURRENT)
                        .bindMethods(turn)
                        .bindMethods(error)
                        .bind("next", nextAttemptAt)
                        .bind("now", now)
                        .execute());
    }
}
