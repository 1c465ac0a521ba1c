package dev.cloakroom.sql.delivery;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.jdbc.Columns;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.payload.ClaimDao;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Makes every change to the table {@code delivery}, except those of flow control, which are in {@link WaitingStateMachine}. A row is deleted only together with
 * its message, by the foreign key.
 *
 * <p>A delivery is {@code pending} or {@code suspended} until it is settled as {@code delivered} or {@code terminated}.
 * Each transition is one statement whose condition names the expected state, so a call has no effect if the delivery has
 * already left that state. Only a pending delivery can have a {@code deadline} or a {@code next_attempt_at}, which the
 * table's constraints enforce, so a condition on one of them also requires that state.
 *
 * <p>A method requires the current thread's transaction, unless it says that it commits at once.
 */
public final class DeliveryStateMachine {
    private final Jdbi direct;
    private final Jdbi transactional;
    private final String node;

    public DeliveryStateMachine(Jdbi direct, Jdbi transactional, String node) {
        this.direct = direct;
        this.transactional = transactional;
        this.node = node;
    }

    /**
     * Inserts new messages and their pending deliveries. In an ordered batch, each delivery except the first is blocked
     * until {@link #unblockNext}. One with a key is blocked until {@link WaitingStateMachine#unblockKeys}.
     */
    public void createWithMessages(List<NewMessage> messages) {
        transactional.useHandle(handle ->
                handle.createUpdate("""
                WITH arrival AS (
                    SELECT f.*, a."isHeld", a.deliveries, CAST(a.keep ->> 'millis' AS bigint) AS keep_millis, a.ordinality
                    FROM ROWS FROM (json_to_recordset(CAST(:messages AS json))
                                    AS (metadata json, keep json, "isHeld" boolean, deliveries json)) WITH ORDINALITY a,
                         json_to_record(a.metadata) f (id uuid, inbox text, name text, sender text, size bigint, sha256 text,
                             crc32c text, "contentType" text, properties jsonb, batch uuid, "receivedAt" timestamptz,
                             traceparent text, tracestate text, parent uuid)),
                message AS (
                    INSERT INTO cloakroom.message (id, inbox, name, sender, size, sha256, crc32c, content_type, properties,
                                                   batch, received_at, traceparent, tracestate, parent, keep_millis, own_state)
                    SELECT id, inbox, name, sender, size, sha256, crc32c, "contentType", properties, batch, "receivedAt",
                           traceparent, tracestate, parent, keep_millis,
                           CASE WHEN "isHeld" THEN 'held' WHEN json_array_length(deliveries) = 0 THEN 'suspended' END
                    FROM arrival),
                created AS (
                    INSERT INTO cloakroom.delivery (id, message, inbox, outlet, state, created_at, changed_at, line, place, waits,
                                                    order_key, order_place, dispatch, waiting_since, created_by)
                    SELECT d.id, a.id, a.inbox, d.outlet, 'pending', "receivedAt", "receivedAt",
                           CASE WHEN d.place IS NOT NULL THEN a.batch END, d.place, coalesce(d.place > 0, d."orderKey" IS NOT NULL),
                           d."orderKey", CASE WHEN d."orderKey" IS NOT NULL THEN nextval('cloakroom.delivery_order') END,
                           CASE WHEN d."isWaiting" THEN 'waiting' END, CASE WHEN d."isWaiting" THEN "receivedAt" END, d.transaction
                    FROM arrival a,
                         json_to_recordset(a.deliveries) d (id uuid, outlet text, place integer, "orderKey" uuid, "isWaiting" boolean, transaction text)
                    ORDER BY a.ordinality
                    RETURNING outlet, order_key)
                INSERT INTO cloakroom.order_check (outlet, order_key) SELECT DISTINCT * FROM created WHERE order_key IS NOT NULL""").bind("messages", Json.write(messages)).execute());
    }

    /**
     * Creates a delivery of an existing message. It replaces a terminated delivery to the same outlet, and a delivered one only for a resend.
     * Returns false if it has changed nothing.
     */
    public boolean createOrReplace(UUID message, NewDelivery delivery, boolean isResend, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                WITH created AS (
                    INSERT INTO cloakroom.delivery AS d (id, message, inbox, outlet, state, created_at, changed_at, waits,
                                                         order_key, order_place, dispatch, waiting_since)
                    SELECT :id, id, inbox, :outlet, 'pending', :now, :now, key IS NOT NULL,
                           key, nextval('cloakroom.delivery_order'), CASE WHEN :isWaiting THEN 'waiting' END, :now
                    FROM cloakroom.message, CAST(:orderKey AS uuid) key WHERE id = :message
                    ON CONFLICT (message, outlet) DO UPDATE
                    SET id = :id, inbox = excluded.inbox, state = 'pending', created_at = :now, changed_at = :now, attempts = 0, retries = 0,
                        failures = 0, polled_attempt = NULL, failing_since = NULL, redirected_to = NULL, answer = NULL,
                        error_code = NULL, error_category = NULL, error_description = NULL,
                        line = CASE WHEN excluded.order_key IS NULL THEN d.line END, waits = excluded.waits, order_key = excluded.order_key,
                        order_place = excluded.order_place, dispatch = excluded.dispatch, waiting_since = :now
                    WHERE d.state = 'terminated' OR (d.state = 'delivered' AND :isResend)
                    RETURNING outlet, order_key),
                checked AS (INSERT INTO cloakroom.order_check (outlet, order_key) SELECT * FROM created WHERE order_key IS NOT NULL)
                SELECT EXISTS (SELECT FROM created)""")
                .bindMethods(delivery)
                .bind("isResend", isResend)
                .bind("message", message)
                .bind("now", now)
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
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .findOne());
    }

    /**
     * Records that the attempt's placeholder was forwarded to a consumer, whose ACK or NACK is due by the deadline. If a
     * consumer has already fetched the payload, the deadline of that fetch is kept. Returns false if the attempt is not
     * the current one.
     */
    public boolean awaitConsumer(AttemptId attemptId, Instant deadline, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET fetched = deadline IS NOT NULL, deadline = coalesce(deadline, :deadline),
                            next_attempt_at = NULL, dispatch = NULL, changed_at = :now
                        WHERE""" + DeliverySqlConditions.CURRENT_ATTEMPT)
                        .bindMethods(attemptId)
                        .bind("deadline", deadline)
                        .bind("now", now)
                        .execute());
    }

    /**
     * Records that a consumer requested the payload, and resets the deadline. Does nothing unless the attempt is
     * current. Commits at once.
     */
    public void recordFetch(AttemptId attemptId, Instant deadline) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.delivery SET fetched = TRUE, deadline = :deadline, next_attempt_at = NULL, dispatch = NULL WHERE NOT waits AND"
                                + DeliverySqlConditions.CURRENT_ATTEMPT)
                .bindMethods(attemptId)
                .bind("deadline", deadline)
                .execute());
    }

    /**
     * Records that the attempt's placeholder is handed out over HTTP, and must be fetched by the deadline. Returns false
     * if the attempt is not the current one, or was already handed out. Commits at once.
     */
    public boolean recordPoll(AttemptId attemptId, Instant deadline, Duration ackTimeout) {
        return 1
                == direct.withHandle(handle -> handle.createUpdate("""
                UPDATE cloakroom.delivery
                SET fetched = FALSE, deadline = :deadline, next_attempt_at = NULL, dispatch = NULL, polled_attempt = :attempt, polled_ack_millis = :ack
                WHERE polled_attempt IS DISTINCT FROM :attempt AND""" + DeliverySqlConditions.CURRENT_ATTEMPT)
                        .bindMethods(attemptId)
                        .bind("deadline", deadline)
                        .bind("ack", ackTimeout.toMillis())
                        .execute());
    }

    /** Ends an attempt whose placeholder was handed out and never fetched, without counting a failure. */
    public Optional<DispatchMessage> requeueUnfetched(AttemptId attemptId, Instant now) {
        return transactional.withHandle(
                handle -> handle.createQuery("""
                UPDATE cloakroom.delivery SET attempts = :attempt, deadline = NULL, next_attempt_at = :now, changed_at = :now
                WHERE polled_attempt = :attempt AND NOT fetched AND""" + DeliverySqlConditions.CURRENT_ATTEMPT + "RETURNING *")
                        .bindMethods(attemptId)
                        .bind("now", now)
                        .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                        .findOne());
    }

    /**
     * Marks deliveries as delivered, even if their attempts have been abandoned in the meantime.
     *
     * @param answers the destinations' replies, by delivery id
     * @param transaction the id of the current thread's transaction
     * @return the number of attempts by delivery id, for each delivery that was not already settled
     */
    public Map<UUID, Integer> markDelivered(
            List<AttemptId> attemptIds, Map<UUID, String> answers, String transaction, Instant now) {
        return transactional.withHandle(handle -> DeliverySqlConditions.bindAttemptIds(
                        attemptIds,
                        handle.createQuery("""
            UPDATE cloakroom.delivery d
            SET state = 'delivered', attempts = greatest(attempts, t.attempt), delivered_by = :transaction,
                changed_at = :now, next_attempt_at = NULL, deadline = NULL, answer = CAST(:answers AS json) ->> CAST(id AS text),
                                    error_code = NULL, error_category = NULL, error_description = NULL
            FROM""" + DeliverySqlConditions.ATTEMPT_IDS + "WHERE"
                                + DeliverySqlConditions.OPEN_ATTEMPT + "RETURNING id, attempts"))
                .bind("answers", Json.write(answers))
                .bind("transaction", transaction)
                .bind("now", now)
                .map((row, context) -> Map.entry(Columns.id(row, "id"), row.getInt("attempts")))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /**
     * Makes deliveries show as delivered once their ACK has arrived, even if their transaction's record could not be
     * removed from the transaction log.
     */
    public void confirmDelivered(List<UUID> deliveries) {
        transactional.useHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery SET delivered_by = NULL
                        WHERE id = ANY (:ids) AND delivered_by = ANY (ARRAY(SELECT id FROM cloakroom.transaction_log))""")
                .bindArray("ids", UUID.class, deliveries)
                .execute());
    }

    /**
     * Records that the current attempt failed. Returns false if the attempt is not the current one.
     *
     * @param nextAttemptAt the time of the next attempt, or null to suspend the delivery
     */
    public boolean markFailed(
            AttemptId attemptId,
            DeliveryError error,
            @Nullable String answer,
            @Nullable Instant nextAttemptAt,
            Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET state = :state, attempts = :attempt, next_attempt_at = :next, deadline = NULL, changed_at = :now,
                            failures = failures + 1, failing_since = coalesce(failing_since, :now),
                            nack_pending = (:state = 'suspended'), dispatch = NULL, answer = :answer,
                            error_code = :code, error_category = lower(:category), error_description = :description
                        WHERE""" + DeliverySqlConditions.CURRENT_ATTEMPT)
                        .bindMethods(attemptId)
                        .bindMethods(error)
                        .bind("answer", answer)
                        .bind("state", nextAttemptAt == null ? "suspended" : "pending")
                        .bindByType("next", nextAttemptAt, Instant.class)
                        .bind("now", now)
                        .execute());
    }

    /** Records that the rules were applied to the NACK that followed the given number of attempts. */
    public void markNackHandled(UUID delivery, int attempts) {
        transactional.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.delivery SET nack_pending = FALSE WHERE id = ? AND attempts = ? AND nack_pending",
                delivery,
                attempts));
    }

    /**
     * Defers a retry that is too far in the future for the broker, which keeps every scheduled message in its heap. The
     * deferral (the column {@code parked_for}) applies to one attempt time, so any change of that time cancels it.
     */
    public void deferRetry(UUID delivery) {
        transactional.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.delivery SET parked_for = next_attempt_at WHERE id = ? AND state = 'pending'",
                delivery));
    }

    /**
     * Ends the deferral of a page of retries that are due by {@code until}. The caller must publish their placeholders.
     */
    public List<DispatchMessage> takeDeferredRetries(Instant until, Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery SET parked_for = NULL, changed_at = :now
                        WHERE id IN (SELECT id FROM cloakroom.delivery WHERE <due>
                                     ORDER BY parked_for LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING *""")
                .define("due", DeliverySqlConditions.DEFERRED_RETRY_DUE)
                .bind("until", until)
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .list());
    }

    /**
     * Begins a new run of attempts for a suspended delivery. Requires the {@linkplain ClaimDao#lock message's lock}.
     */
    public Optional<DispatchMessage> reopen(UUID delivery, int retries, Instant at, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET state = 'pending', retries = :retries, failures = 0, failing_since = NULL, dispatch = NULL,
                            next_attempt_at = :at, changed_at = :now, first_suspended_code = error_code,
                            first_suspended_at = CASE WHEN first_suspended_code = error_code AND first_suspended_at >= created_at
                                                      THEN first_suspended_at ELSE changed_at END
                        WHERE id = :id AND state = 'suspended'
                        RETURNING *""")
                .bind("id", delivery)
                .bind("retries", retries)
                .bind("at", at)
                .bind("now", now)
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .findOne());
    }

    /**
     * Reschedules a pending delivery's next attempt to now. An attempt that waits for a consumer is abandoned.
     * Requires the {@linkplain ClaimDao#lock message's lock}.
     */
    public Optional<DispatchMessage> retryNow(UUID delivery, Instant now) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET attempts = attempts + CAST(deadline IS NOT NULL AS integer), deadline = NULL, retries = 0,
                            next_attempt_at = :now, changed_at = :now
                        WHERE id = :id AND state = 'pending' AND (next_attempt_at > :now OR deadline IS NOT NULL)
                        RETURNING *""")
                .bind("id", delivery)
                .bind("now", now)
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .findOne());
    }

    /**
     * Terminates an unsettled delivery, and keeps its last error. Requires the {@linkplain ClaimDao#lock message's lock}.
     */
    public boolean terminate(UUID delivery, @Nullable String redirectedTo, Instant now) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.delivery
                        SET state = 'terminated', redirected_to = :redirectedTo, next_attempt_at = NULL, deadline = NULL, changed_at = :now
                        WHERE id = :id AND state IN ('pending', 'suspended')""")
                        .bind("id", delivery)
                        .bind("redirectedTo", redirectedTo)
                        .bind("now", now)
                        .execute());
    }

    /**
     * Suspends the deliveries whose outlet is not configured on any node. This changes no claim, so it takes no
     * message lock and commits at once.
     *
     * @return the number of deliveries that were suspended
     */
    public int suspendWithoutOutlet(Instant now) {
        return direct.withHandle(handle -> handle.createUpdate("""
                        WITH steps AS (
                        UPDATE cloakroom.delivery
                        SET state = 'suspended', attempts = attempts + CAST(deadline IS NOT NULL AS integer),
                            next_attempt_at = NULL, deadline = NULL, changed_at = :now,
                            error_code = 'no-outlet', error_category = 'permanent',
                            error_description = 'Outlet ' || outlet || ' is no longer in the configuration. '
                                || 'Put it back and retry, or resend to another outlet and terminate this delivery.'
                        WHERE id IN (SELECT id FROM cloakroom.delivery
                                     WHERE outlet NOT IN (SELECT unnest(outlets) FROM cloakroom.node)
                                       AND (state = 'pending' OR (state = 'suspended' AND error_code <> 'no-outlet'))
                                     FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING message, 'error' AS level, 'suspended' AS step, outlet, error_code AS code,
                                  error_description AS text, CAST(NULL AS bigint) AS duration_ms)
                        """ + EventDao.INSERT_STEPS)
                .bind("node", node)
                .bind("now", now)
                .execute());
    }

    /** Records that the consumer queue of these outlets was lost, with all its messages. Commits at once. */
    public void markConsumerQueueLost(Collection<String> outlets) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.delivery SET lost_for = deadline WHERE outlet = ANY (:outlets) AND deadline IS NOT NULL")
                .bindArray("outlets", String.class, outlets)
                .execute());
    }

    /**
     * Reschedules a page of the deliveries that {@link LostPlaceholderDao#countExpected} counts, which invalidates any
     * placeholder that they still have. The caller must publish new placeholders.
     */
    public List<DispatchMessage> rescheduleLost(Collection<String> outlets, boolean forwarded, Instant now, int limit) {
        return transactional.withHandle(handle -> handle.createQuery("""
                        UPDATE cloakroom.delivery
                        SET next_attempt_at = :now, deadline = NULL, changed_at = :now,
                            attempts = attempts + CAST(deadline IS NOT NULL AS integer)
                        WHERE id IN (SELECT id FROM cloakroom.delivery
                                     WHERE outlet = ANY (:outlets) AND changed_at < :now AND <kind>
                                     LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)
                        RETURNING *""")
                .define("kind", DeliverySqlConditions.expectsPlaceholder(forwarded))
                .bindArray("outlets", String.class, outlets)
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> DeliveryRowMappers.dispatchMessage(row))
                .list());
    }
}
