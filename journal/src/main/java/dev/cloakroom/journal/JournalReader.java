package dev.cloakroom.journal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.journal.Cursor.Position;
import dev.cloakroom.journal.Cursor.Snapshot;
import dev.cloakroom.journal.Cursor.UnreadRange;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.Query;

/** Reads the journal in pages of limited size. It never blocks a writer, and keeps nothing open between calls. */
public final class JournalReader {
    /** The maximum number of events that one page scans for a topic. */
    private static final int MAX_SCANNED_EVENTS = 20_000;

    /** The approximate size limit of a page. The event that exceeds it is the page's last. */
    private static final int MAX_PAGE_CHARACTERS = 512 * 1024;

    private static final String PAGE_QUERY = """
            SELECT * FROM (
                SELECT *, row_number() OVER (ORDER BY place, serial) = :search AS is_last,
                       topic LIKE :topic AND (topic = 'cloakroom.message' OR NOT :onlySteps)
                       AND (topic != 'cloakroom.audit' OR :withAudit) AS is_wanted
                FROM (SELECT e.*
                      FROM unnest(:places, :serials, :ends) AS stretch (place, serial, until),
                           LATERAL (SELECT * FROM cloakroom.event e
                                    WHERE (e.place, e.serial) > (stretch.place, stretch.serial)
                                      AND e.place < stretch.until AND e.place != ALL (:running) <message>
                                    ORDER BY place, serial LIMIT :search) e
                      ORDER BY place, serial LIMIT :search) searched) judged
            WHERE is_wanted OR is_last ORDER BY place, serial""";

    private final Jdbi jdbi;

    public JournalReader(Jdbi jdbi) {
        this.jdbi = jdbi;
    }

    /** An event, and the cursor for continuing after it. */
    public record Item(Event event, Cursor cursor) {}

    /** A page of events. Its cursor is after all its items, and after the events that the filter skipped. */
    public record Page(List<Item> items, Cursor cursor, boolean hasMore) {
        public List<Event> events() {
            return items.stream().map(Item::event).toList();
        }
    }

    /** Returns the cursor after all committed events. */
    public Cursor end() {
        return jdbi.withHandle(JournalReader::snapshot).cursor();
    }

    /** Returns the cursor before the last {@code count} matching events. It scans no more events than one page does. */
    public Cursor beforeLast(int count, EventFilter filter) {
        return jdbi.withHandle(handle -> {
            Snapshot now = snapshot(handle);
            return handle.createQuery("""
                SELECT place, serial FROM (
                    SELECT * FROM (SELECT place, serial, topic FROM cloakroom.event WHERE place < :end <message>
                                   ORDER BY place DESC, serial DESC LIMIT :search) searched
                    WHERE topic LIKE :topic ORDER BY place DESC, serial DESC LIMIT :count) latest
                ORDER BY place, serial LIMIT 1""")
                    .define("message", filter.message() == null ? "" : "AND message_id = :message")
                    .bindByType("message", filter.message(), UUID.class)
                    .bind("end", now.end())
                    .bind("search", MAX_SCANNED_EVENTS)
                    .bind("topic", filter.likePattern())
                    .bind("count", count)
                    .map((row, context) ->
                            Cursor.START.advanceTo(new Position(row.getLong(1), row.getLong(2) - 1), now))
                    .findOne()
                    .orElse(now.cursor());
        });
    }

    public Page readAfter(Cursor cursor, EventFilter filter, int limit) {
        return jdbi.withHandle(handle -> {
            Snapshot now = snapshot(handle);
            return cursor.unreadRanges(now).isEmpty()
                    ? new Page(List.of(), now.cursor(), false)
                    // The driver respects the fetch size only in a transaction.
                    : handle.inTransaction(unused -> query(handle, cursor, now, filter, limit)
                            .scanResultSet((rows, context) -> page(rows.get(), cursor, now, limit)));
        });
    }

    private static Snapshot snapshot(Handle handle) {
        return handle.select("""
                SELECT base + CAST(CAST(pg_snapshot_xmax(now) AS text) AS bigint),
                       ARRAY(SELECT base + CAST(CAST(id AS text) AS bigint) FROM pg_snapshot_xip(now) id)
                FROM cloakroom.journal_era, pg_current_snapshot() now""")
                .map((row, context) -> new Snapshot(
                        row.getLong(1), List.of((Long[]) row.getArray(2).getArray())))
                .one();
    }

    private static Query query(Handle handle, Cursor cursor, Snapshot now, EventFilter filter, int limit) {
        List<UnreadRange> unread = cursor.unreadRanges(now);
        return handle.createQuery(PAGE_QUERY)
                .define("message", filter.message() == null ? "" : "AND message_id = :message")
                .bindArray(
                        "places",
                        Long.class,
                        unread.stream().map(range -> range.after().place()).toList())
                .bindArray(
                        "serials",
                        Long.class,
                        unread.stream().map(range -> range.after().serial()).toList())
                .bindArray(
                        "ends",
                        Long.class,
                        unread.stream().map(UnreadRange::end).toList())
                .bindArray("running", Long.class, now.running())
                .bindByType("message", filter.message(), UUID.class)
                .bind("topic", filter.likePattern())
                .bind("onlySteps", filter.onlySteps())
                .bind("withAudit", filter.includesAudit())
                .bind("search", filter.topic() == null ? limit + 1 : MAX_SCANNED_EVENTS)
                .setFetchSize(64);
    }

    private static Page page(ResultSet rows, Cursor start, Snapshot now, int limit) throws SQLException {
        List<Item> items = new ArrayList<>();
        for (int size = 0; rows.next(); ) {
            if (items.size() == limit || size > MAX_PAGE_CHARACTERS) {
                return new Page(items, items.get(items.size() - 1).cursor(), true);
            }
            Position position = new Position(rows.getLong("place"), rows.getLong("serial"));
            Cursor next = start.advanceTo(position, now);
            if (rows.getBoolean("is_wanted")) {
                Event event = event(rows, position);
                items.add(new Item(event, next));
                size += event.text().length()
                        + 64 * event.counts().size()
                        + 32 * next.gaps().size();
            }
            if (rows.getBoolean("is_last")) {
                return new Page(items, next, true);
            }
        }
        return new Page(items, now.cursor(), false);
    }

    static Event event(ResultSet row, Position position) throws SQLException {
        Map<String, Long> counts = new TreeMap<>();
        String json = row.getString("counts");
        if (json != null) {
            Json.read(json, JsonNode.class)
                    .properties()
                    .forEach(
                            count -> counts.put(count.getKey(), count.getValue().asLong()));
        }
        return new Event(
                position.toString(),
                row.getObject("time", OffsetDateTime.class).toInstant(),
                row.getString("topic"),
                row.getString("level"),
                row.getString("host"),
                row.getString("process"),
                row.getString("actor"),
                row.getObject("message_id", UUID.class),
                row.getString("step"),
                row.getString("outlet"),
                row.getString("code"),
                row.getString("text"),
                row.getObject("duration_ms", Long.class),
                row.getObject("elapsed_ms", Long.class),
                counts,
                row.getString("answer"));
    }
}
