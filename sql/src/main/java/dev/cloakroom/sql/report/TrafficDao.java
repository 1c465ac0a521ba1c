package dev.cloakroom.sql.report;

import dev.cloakroom.sql.jdbc.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;

/** Stores the traffic of each inbox and outlet, per minute. It is only for charts, and no guarantee depends on it. */
public final class TrafficDao {
    private final Jdbi direct;

    public TrafficDao(Jdbi direct) {
        this.direct = direct;
    }

    /** An inbox or an outlet. */
    public record Endpoint(boolean isInbox, String name) {}

    public record Amount(long messages, long bytes) {
        public static final Amount NONE = new Amount(0, 0);

        public Amount plus(Amount more) {
            return new Amount(messages + more.messages, bytes + more.bytes);
        }
    }

    /** The total traffic in and out during one interval. */
    public record TrafficPoint(Instant time, Amount in, Amount out) {}

    /** Adds traffic to the minute of {@code now}, and deletes the endpoint's rows that are more than 25 hours old. */
    public void add(Endpoint endpoint, String inbox, Amount amount, Instant now) {
        direct.useHandle(handle -> handle.createUpdate("""
                WITH old AS (DELETE FROM cloakroom.flow
                             WHERE minute < :now - INTERVAL '25 hours' AND is_in = :isIn AND name = :name)
                INSERT INTO cloakroom.flow AS f VALUES (date_trunc('minute', :now), :isIn, :name, :messages, :bytes, :inbox)
                ON CONFLICT (minute, is_in, name, inbox)
                DO UPDATE SET messages = f.messages + :messages, bytes = f.bytes + :bytes""")
                .bind("isIn", endpoint.isInbox())
                .bind("name", endpoint.name())
                .bind("inbox", inbox)
                .bindMethods(amount)
                .bind("now", now)
                .execute());
    }

    /** What one outlet has delivered of one inbox's messages since a given time. */
    public record RouteTraffic(String inbox, String outlet, Amount amount) {}

    /** Returns every route that has had traffic in the last day. */
    public List<RouteTraffic> routesSince(Instant start) {
        return direct.withHandle(handle -> handle.createQuery("""
        SELECT inbox, name, sum(messages) FILTER (WHERE minute >= :start), sum(bytes) FILTER (WHERE minute >= :start)
        FROM cloakroom.flow WHERE NOT is_in AND inbox != '' AND minute > :start - INTERVAL '1 day' GROUP BY inbox, name""")
                .bind("start", start)
                .map((row, context) -> new RouteTraffic(
                        row.getString(1), row.getString(2), new Amount(row.getLong(3), row.getLong(4))))
                .list());
    }

    public Map<Endpoint, Amount> totalsSince(Instant start) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT is_in, name, sum(messages), sum(bytes) FROM cloakroom.flow WHERE minute > :start
                GROUP BY is_in, name""")
                .bind("start", start)
                .map((row, context) -> Map.entry(
                        new Endpoint(row.getBoolean(1), row.getString(2)), new Amount(row.getLong(3), row.getLong(4))))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** Returns {@code count} consecutive intervals of whole minutes. The last one contains {@code now}. */
    public List<TrafficPoint> series(Duration interval, int count, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT start,
                       sum(messages) FILTER (WHERE is_in), sum(bytes) FILTER (WHERE is_in),
                       sum(messages) FILTER (WHERE NOT is_in), sum(bytes) FILTER (WHERE NOT is_in)
                FROM make_interval(secs => :seconds) stretch, date_bin(stretch, :now, 'epoch') latest,
                     generate_series(latest - stretch * (:count - 1), latest, stretch) start
                LEFT JOIN cloakroom.flow ON minute >= start AND minute < start + make_interval(secs => :seconds)
                GROUP BY start ORDER BY start""")
                .bind("seconds", interval.toSeconds())
                .bind("count", count)
                .bind("now", now)
                .map((row, context) -> new TrafficPoint(
                        Columns.instant(row, "start"),
                        new Amount(row.getLong(2), row.getLong(3)),
                        new Amount(row.getLong(4), row.getLong(5))))
                .list());
    }
}
