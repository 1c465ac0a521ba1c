package dev.cloakroom.sql.alert;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Stores when each expected file last arrived. A method commits at once, unless it says otherwise. */
public final class ExpectationDao {

    private final Jdbi direct;
    private final Jdbi transactional;

    public ExpectationDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /** Identifies an expectation. */
    public record Key(String inbox, String name) {}

    /** A message that meets an expectation. */
    public record Arrival(Key key, Instant time, UUID message) {}

    /** An expectation's history. {@code since} is when it was first configured. */
    public record History(
            Instant since,
            @Nullable Instant lastArrivedAt,
            @Nullable UUID lastMessage) {}

    /** Requires the transaction that commits the messages. */
    public void addArrivals(Collection<Arrival> arrivals) {
        if (!arrivals.isEmpty()) {
            transactional.useHandle(handle -> handle.execute("""
                    INSERT INTO cloakroom.expected_arrival
                    SELECT key ->> 'inbox', key ->> 'name', time, message
                    FROM json_to_recordset(CAST(? AS json)) a (key json, time timestamptz, message uuid)""", Json.write(arrivals)));
        }
    }

    public Map<Key, History> histories() {
        return direct.withHandle(handle -> handle.select("""
                SELECT DISTINCT ON (inbox, name) inbox, name, since, a.*
                FROM cloakroom.expectation e,
                     LATERAL (SELECT last_arrived_at, last_message UNION ALL
                              SELECT arrived_at, message FROM cloakroom.expected_arrival WHERE inbox = e.inbox AND name = e.name) a
                ORDER BY inbox, name, a.last_arrived_at DESC NULLS LAST""")
                .map((row, context) -> Map.entry(
                        new Key(row.getString("inbox"), row.getString("name")),
                        new History(
                                Columns.instant(row, "since"),
                                Columns.optionalInstant(row, "last_arrived_at"),
                                row.getObject("last_message", UUID.class))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void add(Key key, History history) {
        direct.useHandle(handle -> handle.createUpdate(
                        "INSERT INTO cloakroom.expectation VALUES (:inbox, :name, :since, :lastArrivedAt, :lastMessage) ON CONFLICT DO NOTHING")
                .bindMethods(key)
                .bindMethods(history)
                .execute());
    }

    public void remove(Key key) {
        direct.useHandle(handle -> handle.execute(
                "DELETE FROM cloakroom.expectation WHERE inbox = ? AND name = ?", key.inbox(), key.name()));
    }

    /** Keeps only the latest arrival of each expectation. */
    public void mergeArrivals() {
        direct.useHandle(handle -> handle.execute("""
                WITH arrived AS (DELETE FROM cloakroom.expected_arrival RETURNING *)
                UPDATE cloakroom.expectation e SET last_arrived_at = a.arrived_at, last_message = a.message
                FROM (SELECT DISTINCT ON (inbox, name) * FROM arrived ORDER BY inbox, name, arrived_at DESC) a
                WHERE e.inbox = a.inbox AND e.name = a.name AND (e.last_arrived_at > a.arrived_at) IS NOT TRUE"""));
    }
}
