package dev.cloakroom.sql.alert;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Records and reads the facts that alerts are raised from.  Each method commits at once. */
public final class AlertFactsDao {

    private final Jdbi direct;

    public AlertFactsDao(Jdbi direct) {
        this.direct = direct;
    }

    /** The deliveries that are suspended for one cause. The outlet is null for messages that match no outlet. */
    public record Suspensions(@Nullable String outlet, String code, long count, String description) {}

    /** The files that one inbox has refused recently, and the latest of them. */
    public record Refusals(String inbox, long count, String name, String reason) {}

    /** Leaves out a suspension that no rule has seen yet, unless it happened before the given time. */
    public List<Suspensions> suspensions(Instant before) {
        return direct.withHandle(handle -> handle.select("""
                SELECT outlet, error_code, count(*), min(error_description) FROM cloakroom.delivery
                WHERE state = 'suspended' AND (NOT nack_pending OR changed_at < ?) GROUP BY 1, 2
                UNION ALL
                SELECT NULL, 'no-outlet', count(*), 'No outlet''s filter matches.' FROM cloakroom.message WHERE own_state = 'suspended'
                HAVING count(*) > 0""", before)
                .map((row, context) ->
                        new Suspensions(row.getString(1), row.getString(2), row.getLong(3), row.getString(4)))
                .list());
    }

    public Optional<Instant> oldestPending(String outlet) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT created_at FROM cloakroom.delivery WHERE outlet = ? AND state = 'pending' ORDER BY created_at LIMIT 1",
                        outlet)
                .map((row, context) -> Columns.instant(row, "created_at"))
                .findOne());
    }

    public long countPending(String outlet) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT count(*) FROM cloakroom.delivery WHERE outlet = ? AND state = 'pending'", outlet)
                .mapTo(Long.class)
                .one());
    }

    /** Records a refused file, or that it is still at its source. */
    public void recordRefusal(UUID id, String inbox, String name, String reason, Instant now) {
        direct.useHandle(handle ->
                handle.execute("""
                INSERT INTO cloakroom.refusal AS r VALUES (?, ?, ?, ?, ?)
                ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, reason = excluded.reason
                WHERE r.seen_at < excluded.seen_at - INTERVAL '1 minute' OR r.reason <> excluded.reason""", id, inbox, name.replace('\0', '\uFFFD'), reason.replace('\0', '\uFFFD'), now));
    }

    /** Returns the refusals since the given time, and deletes the earlier ones. */
    public List<Refusals> refusalsSince(Instant start) {
        return direct.withHandle(handle -> handle.createQuery("""
                WITH old AS (DELETE FROM cloakroom.refusal WHERE seen_at < :start)
                SELECT DISTINCT ON (inbox) inbox, count(*) OVER (PARTITION BY inbox), name, reason
                FROM cloakroom.refusal WHERE seen_at >= :start ORDER BY inbox, seen_at DESC""")
                .bind("start", start)
                .map((row, context) ->
                        new Refusals(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)))
                .list());
    }

    /** Returns the nodes that were fenced within the given time, and have not come back. */
    public List<String> lostNodes(Duration within) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT name FROM cloakroom.lost_node WHERE lost_at > now() - make_interval(secs => ?)",
                        within.toSeconds())
                .mapTo(String.class)
                .list());
    }

    /** Replaces the expiry times of a node's certificates, by what each is for. */
    public void recordCertificates(String node, Map<String, Instant> expiry, Instant now) {
        direct.useHandle(handle -> handle.execute("""
                INSERT INTO cloakroom.node_certificate VALUES (?, CAST(? AS jsonb), ?)
                ON CONFLICT (node) DO UPDATE SET expiry = excluded.expiry, seen_at = excluded.seen_at""", node, Json.write(expiry), now));
    }

    /** Returns the earliest expiry for each purpose, among the nodes that have recorded theirs since the given time. */
    public Map<String, Instant> certificates(Instant since) {
        return direct.withHandle(handle -> handle.select("""
                SELECT key, min(CAST(value AS timestamptz)) AS expiry FROM cloakroom.node_certificate, jsonb_each_text(expiry)
                WHERE seen_at > ? GROUP BY key""", since)
                .map((row, context) -> Map.entry(row.getString("key"), Columns.instant(row, "expiry")))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
