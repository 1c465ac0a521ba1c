package dev.cloakroom.sql.delivery;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Finds messages, and updates their few mutable columns. */
public final class MessageDao {
    /** Selects one row per delivery of each matching message, so that all data comes from one snapshot. */
    private static final String WITH_DELIVERIES = """
            SELECT m.*, EXISTS (SELECT FROM cloakroom.payload p WHERE p.id = m.id AND p.state = 'staged') AS staged,
                   d.id AS delivery, d.outlet, d.state AS delivery_state, d.attempts, d.retries, d.next_attempt_at,
                   d.error_code, d.error_category, d.error_description, d.redirected_to, d.answer, w.waiting_for,
                   CASE WHEN w.waiting_for NOT IN ('order', 'pause') THEN w.waiting_until END AS waiting_until,
                   CASE WHEN w.waiting_for = 'order' THEN coalesce(
                       (SELECT message FROM cloakroom.delivery e
                        WHERE e.outlet = d.outlet AND e.order_key = d.order_key AND e.state IN ('pending', 'suspended') AND NOT e.waits LIMIT 1),
                       (SELECT message FROM cloakroom.visible_delivery e
                        WHERE e.line = d.line AND e.outlet = d.outlet AND e.place < d.place AND e.state IN ('pending', 'suspended')
                        ORDER BY place LIMIT 1)) END AS blocked_by
            FROM (SELECT m.* FROM (
                      SELECT m.*, coalesce(m.own_state, (
                          SELECT d.state FROM cloakroom.visible_delivery d WHERE d.message = m.id
                          ORDER BY d.redirected_to IS NOT NULL, array_position(ARRAY['suspended', 'pending', 'terminated', 'delivered'], d.state)
                          LIMIT 1)) AS state
                      FROM cloakroom.message m) m <terms>
                  WHERE <conditions> ORDER BY received_at DESC, id DESC LIMIT :limit) m
            LEFT JOIN cloakroom.visible_delivery d ON d.message = m.id
            LEFT JOIN LATERAL (SELECT waiting_for, waiting_until FROM cloakroom.delivery_wait WHERE id = d.id LIMIT 1) w ON TRUE
            ORDER BY m.received_at DESC, m.id DESC, d.outlet""";

    /** Reads the messages in the order of the index of one search term. */
    private static final String WITH_TERM = """
            JOIN (SELECT received_at, message AS id FROM cloakroom.message_term WHERE term = cloakroom.search_term(:term) <after>
                  ORDER BY received_at DESC, message DESC) t USING (received_at, id)""";

    /** Terms with at least this many messages count as equally common. */
    private static final int COMMON_TERM = 10_000;

    /**
     * For each state, a necessary condition that can use an index. The state itself is computed, so it has no index.
     */
    private static final Map<String, String> CANDIDATES = Map.of(
            "held",
            "own_state = 'held'",
            "suspended",
            "id IN (SELECT message FROM cloakroom.suspension)",
            "terminated",
            """
                id IN (SELECT message FROM cloakroom.delivery WHERE state = 'terminated'
                       UNION ALL SELECT id FROM cloakroom.message WHERE own_state = 'terminated')""",
            // Most messages are delivered, so the planner must be able to test each row, and not only to list them all.
            "delivered",
            """
                    (own_state = 'delivered' OR EXISTS (SELECT FROM cloakroom.delivery d WHERE d.message = m.id AND d.state = 'delivered'))""",
            "pending",
            """
                id IN (SELECT message FROM cloakroom.delivery
                           WHERE state = 'pending'
                              OR (state = 'delivered' AND delivered_by = ANY (ARRAY(SELECT id FROM cloakroom.transaction_log))))""");

    private final Jdbi direct;
    private final Jdbi transactional;

    public MessageDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * Sets the state of a message that has never had a delivery. Requires the current thread's transaction and the
     * message's lock.
     *
     * @param ownState the new state, or null when the message gets its first delivery
     */
    public void setOwnState(UUID id, @Nullable State ownState, Instant now) {
        transactional.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.message SET own_state = :state, own_state_at = :now WHERE id = :id AND own_state IS NOT NULL")
                .bind("now", now)
                .bind("id", id)
                .bind("state", Objects.toString(ownState, null))
                .execute());
    }

    /** Ends the claim of {@code keep}. Requires the current thread's transaction and the message's lock. */
    public void stopKeeping(UUID id) {
        transactional.useHandle(
                handle -> handle.execute("UPDATE cloakroom.message SET keep_millis = 0 WHERE id = ?", id));
    }

    /** Whether the message's payload is kept after the last delivery, because of the inbox's {@code keep}. */
    public boolean isKept(UUID id) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT EXISTS (SELECT FROM cloakroom.message WHERE id = ? AND keep_millis IS DISTINCT FROM 0)",
                        id)
                .mapTo(Boolean.class)
                .one());
    }

    public List<Message> findAll(List<UUID> ids) {
        return select(List.of("id = ANY (:ids)"), Map.of("ids", ids.toArray(UUID[]::new)), ids.size());
    }

    public Optional<Message> find(UUID id) {
        return select(List.of("id = :id"), Map.of("id", id), 1).stream().findFirst();
    }

    /** Returns one page of the matching messages, newest first. */
    public MessagePage search(MessageQuery search) {
        List<String> conditions = new ArrayList<>(List.of("TRUE"));
        Map<String, Object> values = new HashMap<>();
        search.criteria().forEach((criterion, value) -> {
            conditions.add(criterion.condition);
            values.putAll(criterion.arguments(value));
        });
        Optional.ofNullable(search.criteria().get(MessageQuery.Criterion.STATE))
                .map(CANDIDATES::get)
                .ifPresent(conditions::add);
        if (values.containsKey("outlet") && values.containsKey("code")) {
            conditions.add(
                    "id IN (SELECT message FROM cloakroom.delivery WHERE outlet = :outlet AND error_code = :code)");
        }
        if (search.startedSince() != null) {
            // The first 48 bits of an id are the time at which its upload began.
            conditions.add("id >= :firstId");
            values.put("firstId", new UUID(search.startedSince().toEpochMilli() << 16, 0));
        }
        if (search.after() != null) {
            conditions.add("(received_at, id) < (:afterTime, :afterId)");
            values.put("afterTime", search.after().receivedAt());
            values.put("afterId", search.after().id());
        }
        if (!search.properties().isEmpty()) {
            conditions.add("properties @> CAST(:properties AS jsonb)");
            values.put("properties", Json.write(search.properties()));
        }
        rarest(search.terms()).ifPresent(term -> values.put("term", term));
        List<Message> found = select(conditions, values, search.limit() + 1);
        if (found.size() <= search.limit()) {
            return new MessagePage(found, null);
        }
        Message last = found.get(search.limit() - 1);
        return new MessagePage(
                found.subList(0, search.limit()), new MessageQuery.Cursor(last.receivedAt(), last.id()).toString());
    }

    /**
     * Returns a page of the messages that were suspended at or before {@code before}, ordered by id.
     *
     * @param outlet null to match every outlet, and also messages without an outlet
     * @param code null to match every error code
     */
    public List<UUID> findSuspendedAfter(
            UUID after, @Nullable String outlet, @Nullable String code, Instant before, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT DISTINCT message FROM cloakroom.suspension
                        WHERE message > :after AND since <= :before
                          AND (CAST(:outlet AS text) IS NULL OR outlet = :outlet)
                          AND (CAST(:code AS text) IS NULL OR code = :code)
                        ORDER BY message LIMIT :limit""")
                .bind("after", after)
                .bind("before", before)
                .bind("outlet", outlet)
                .bind("code", code)
                .bind("limit", limit)
                .mapTo(UUID.class)
                .list());
    }

    /** Returns the given messages that were suspended after {@code time}. A null outlet or code matches any. */
    public Set<UUID> filterSuspendedSince(
            List<UUID> messages, @Nullable String outlet, @Nullable String code, Instant time) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT message FROM cloakroom.suspension
                        WHERE message = ANY (:messages) AND since > :time
                          AND (CAST(:outlet AS text) IS NULL OR outlet = :outlet) AND (CAST(:code AS text) IS NULL OR code = :code)""")
                .bindArray("messages", UUID.class, messages)
                .bind("time", time)
                .bind("outlet", outlet)
                .bind("code", code)
                .mapTo(UUID.class)
                .set());
    }

    /**
     * Returns the given messages whose payload is kept after the last delivery, because of the inbox's {@code keep}.
     */
    public Set<UUID> filterKept(List<UUID> messages) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT id FROM cloakroom.message WHERE id = ANY (:ids) AND keep_millis IS DISTINCT FROM 0")
                .bindArray("ids", UUID.class, messages)
                .mapTo(UUID.class)
                .set());
    }

    private Optional<String> rarest(List<String> terms) {
        return terms.size() < 2
                ? terms.stream().findFirst()
                : direct.withHandle(handle -> handle.createQuery("""
        SELECT text FROM unnest(:terms) text
        ORDER BY (SELECT count(*) FROM (SELECT FROM cloakroom.message_term WHERE term = cloakroom.search_term(text)
                                        ORDER BY received_at LIMIT :limit) found)
        LIMIT 1""")
                        .bindArray("terms", String.class, terms)
                        .bind("limit", COMMON_TERM)
                        .mapTo(String.class)
                        .findOne());
    }

    private List<Message> select(List<String> conditions, Map<String, Object> values, int limit) {
        String terms = !values.containsKey("term")
                ? ""
                : WITH_TERM.replace(
                        "<after>",
                        values.containsKey("afterId") ? "AND (received_at, message) < (:afterTime, :afterId)" : "");
        Map<UUID, Message> messages = direct.withHandle(handle -> handle.createQuery(WITH_DELIVERIES)
                .define("terms", terms)
                .define("conditions", String.join(" AND ", conditions))
                .bindMap(values)
                .bind("limit", limit)
                .reduceResultSet(new LinkedHashMap<UUID, Message>(), (found, row, context) -> {
                    Message message = DeliveryRowMappers.message(row);
                    found.putIfAbsent(message.id(), message);
                    if (row.getObject("delivery") != null) {
                        requireNonNull(found.get(message.id())).deliveries().add(DeliveryRowMappers.delivery(row));
                    }
                    return found;
                }));
        return List.copyOf(messages.values());
    }
}
