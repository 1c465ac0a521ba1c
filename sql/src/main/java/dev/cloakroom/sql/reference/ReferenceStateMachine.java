package dev.cloakroom.sql.reference;

import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.sql.jdbc.Columns;
import dev.cloakroom.sql.payload.ClaimDao;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Makes every change to the table {@code reference}. Each statement has the expected state in its condition, so a call
 * that comes late or twice has no effect. Every method requires the current thread's transaction and the
 * {@linkplain ClaimDao#lock lock} of each message that it affects.
 */
public final class ReferenceStateMachine {
    static final String OPEN = "state IN ('sending', 'sent', 'received', 'releasing')";

    private static final String TO_SENT = """
            state = CASE WHEN may_be_dropped AND lifetime_millis IS NULL THEN state ELSE 'sent' END,
            transaction = NULL, expires_at = :now + lifetime_millis * INTERVAL '1 millisecond'
            """;

    /** A broker removes the expiry time of a message that it moves to a dead-letter queue, so this one must not expire. */
    private static final String TO_RETURNED = """
            state = CASE WHEN lifetime_millis IS NULL AND NOT may_be_dropped THEN 'sent' ELSE 'received' END,
            receipt = NULL, transaction = NULL
            """;

    private static final String TO_RELEASING = """
            state = 'releasing', transaction = NULL, expires_at = :now + delay_millis * INTERVAL '1 millisecond'
            """;

    private static final String BY_RECEIPT = "id = :id AND state = 'received' AND receipt = :receipt";

    private final Jdbi transactional;

    public ReferenceStateMachine(Jdbi transactional) {
        this.transactional = transactional;
    }

    /** A reference that has just ended. */
    public record Ended(UUID id, UUID message, Reference.Phase state, String destination) {}

    /** Adds a reference in the state {@code sending}. Returns false if the id exists. */
    public boolean add(UUID id, UUID message, @Nullable String token, NewReference details, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                INSERT INTO cloakroom.reference (id, message, state, destination, token, is_shared, may_be_dropped, lifetime_millis,
                                                 transaction, created_at, changed_at)
                VALUES (:id, :message, 'sending', :destination, :token, :shared, :mayBeDropped, :lifetimeMillis, :transaction, :now, :now)
                ON CONFLICT DO NOTHING""")
                        .bindMethods(details)
                        .bind("id", id)
                        .bind("message", message)
                        .bind("token", token)
                        .bind("now", now)
                        .execute());
    }

    public void confirm(UUID id, Instant now) {
        update(TO_SENT, "id = :id AND state = 'sending'", Map.of("id", id), now);
    }

    public List<Ended> cancel(UUID id, Instant now) {
        return end("'cancelled'", "id = :id AND state = 'sending'", Map.of("id", id), now);
    }

    /**
     * Records a receipt. This also opens a reference again that has ended, because the broker may deliver a message
     * twice. The caller must check that the payload is still staged.
     */
    public void receive(UUID id, UUID receipt, Instant now) {
        update(
                "state = 'received', receipt = :receipt, transaction = NULL, expires_at = NULL",
                "id = :id AND NOT is_shared",
                Map.of("id", id, "receipt", receipt),
                now);
        update(TO_SENT, "id = :id AND is_shared AND state = 'sending'", Map.of("id", id), now);
    }

    /** Records that the receiver gave the message back to the broker. */
    public void giveBack(UUID id, UUID receipt, Instant now) {
        update(TO_RETURNED, BY_RECEIPT, Map.of("id", id, "receipt", receipt), now);
    }

    /** Makes the reference end after a delay, which starts now or with the commit of a client transaction. */
    public void release(UUID id, UUID receipt, Duration delay, @Nullable UUID transaction, Instant now) {
        Map<String, Object> values = new HashMap<>(Map.of("id", id, "receipt", receipt, "delay", delay.toMillis()));
        update("delay_millis = :delay", BY_RECEIPT, values, now);
        if (transaction != null) {
            values.put("transaction", transaction);
        }
        update(transaction == null ? TO_RELEASING : "transaction = :transaction", BY_RECEIPT, values, now);
    }

    public void commit(UUID transaction, Instant now) {
        update(TO_SENT, "transaction = :id AND state = 'sending'", Map.of("id", transaction), now);
        update(TO_RELEASING, "transaction = :id AND state = 'received'", Map.of("id", transaction), now);
    }

    public List<Ended> rollback(UUID transaction, Instant now) {
        update(TO_RETURNED, "transaction = :id AND state = 'received'", Map.of("id", transaction), now);
        return end("'cancelled'", "transaction = :id AND state = 'sending'", Map.of("id", transaction), now);
    }

    /** Ends the references of these messages whose delay or lifetime has passed. */
    public List<Ended> endDue(List<UUID> messages, Instant now) {
        return end(
                "CASE WHEN state = 'releasing' OR is_shared THEN 'released' ELSE 'expired' END",
                "message = ANY (:ids) AND expires_at <= :now",
                Map.of("ids", messages.toArray(UUID[]::new)),
                now);
    }

    /** Records an operator's finding that the broker has the message. The reference then never expires, unless it is shared. */
    public void keep(UUID id, Instant now) {
        update(
                "lifetime_millis = NULL, may_be_dropped = FALSE",
                "id = :id AND state IN ('sending', 'received') AND NOT is_shared",
                Map.of("id", id),
                now);
        update(TO_SENT, "id = :id AND state IN ('sending', 'received')", Map.of("id", id), now);
    }

    public List<Ended> terminate(UUID id, Instant now) {
        return end("'terminated'", "id = :id AND " + OPEN, Map.of("id", id), now);
    }

    public void terminateAllOf(UUID message, Instant now) {
        end("'terminated'", "message = :id AND " + OPEN, Map.of("id", message), now);
    }

    /**
     * Derives the state of messages from their references. A message that was never sent loses its {@code keep} time,
     * because a send that is rolled back must leave nothing.
     */
    public void updateMessages(List<UUID> messages, Instant now) {
        transactional.useHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.message m
                SET own_state = r.state, own_state_at = :now, keep_millis = CASE WHEN r.never_sent THEN 0 ELSE keep_millis END
                FROM (SELECT message, bool_and(state = 'cancelled') AS never_sent,
                             CASE WHEN bool_or(<open>) THEN 'held' WHEN bool_or(state = 'released') THEN 'delivered'
                                  ELSE 'terminated' END AS state
                      FROM cloakroom.reference WHERE message = ANY (:ids) GROUP BY message) r
                WHERE m.id = r.message AND m.own_state != r.state""")
                .define("open", OPEN)
                .bindArray("ids", UUID.class, messages)
                .bind("now", now)
                .execute());
    }

    private List<Ended> end(String state, String condition, Map<String, Object> values, Instant now) {
        return update("state = " + state + ", transaction = NULL, expires_at = NULL", condition, values, now);
    }

    private List<Ended> update(String changes, String condition, Map<String, Object> values, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery(
                        "UPDATE cloakroom.reference SET changed_at = :now, " + changes + " WHERE " + condition
                                + " RETURNING *")
                .bindMap(values)
                .bind("now", now)
                .map((row, context) -> new Ended(
                        Columns.id(row, "id"),
                        Columns.id(row, "message"),
                        Reference.Phase.of(row.getString("state")),
                        row.getString("destination")))
                .list());
    }
}
