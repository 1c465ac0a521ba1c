package dev.cloakroom.journal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.journal.Cursor.Mark;
import dev.cloakroom.journal.Cursor.Snapshot;
import dev.cloakroom.journal.Cursor.Stretch;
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

/** Reads the journal, a bounded page at a time. It takes no lock that a writer could wait for, and keeps nothing open. */
public final class Pages {
    /** How many events one page looks through for those of a topic. */
    private static final int LONGEST_SEARCH = 20_000;

    /** A page ends with the event that takes it past about this many characters. */
    private static final int LARGEST = 512 * 1024;

    private static final String PAGE = """
            SELECT * FROM (
                SELECT *, row_number() OVER (ORDER BY place, serial) = :search AS is_last,
                       topic LIKE :topic AND (topic = 'cloakroom.message' OR NOT :onlySteps) AS is_wanted
                FROM (SELECT e.*
                      FROM unnest(:places, :serials, :ends) AS stretch (place, serial, until),
                           LATERAL (SELECT * FROM cloakroom.event e
                                    WHERE (e.place, e.serial) > (stretch.place, stretch.serial)
                                      AND e.place < stretch.until AND e.place != ALL (:running) <message>
                                    ORDER BY place, serial LIMIT :search) e
                      ORDER BY place, serial LIMIT :search) searched) judged
            WHERE is_wanted OR is_last ORDER BY place, serial""";

    private final Jdbi jdbi;

    public Pages(Jdbi jdbi) {
        this.jdbi = jdbi;
    }

    /** An event, with the cursor from which to go on after it. */
    public record Item(Event event, Cursor cursor) {}

    /** Its cursor is past all its items, and past whatever the filter has left out. */
    public record Page(List<Item> items, Cursor cursor, boolean hasMore) {
        public List<Event> events() {
            return items.stream().map(Item::event).toList();
        }
    }

    /** The cursor before which lies all that has been committed. */
    public Cursor end() {
        return jdbi.withHandle(Pages::snapshot).cursor();
    }

    /** The cursor before the latest events that match, as far as one page would look for them. */
    public Cursor beforeLast(int count, Filter filter) {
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
                    .bind("search", LONGEST_SEARCH)
                    .bind("topic", filter.like())
                    .bind("count", count)
                    .map((row, context) -> Cursor.START.past(new Mark(row.getLong(1), row.getLong(2) - 1), now))
                    .findOne()
                    .orElse(now.cursor());
        });
    }

    public Page after(Cursor cursor, Filter filter, int limit) {
        return jdbi.withHandle(handle -> {
            Snapshot now = snapshot(handle);
            return cursor.unread(now).isEmpty()
                    ? new Page(List.of(), now.cursor(), false)
                    // Only in a transaction does the driver fetch rows a few at a time.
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

    private static Query query(Handle handle, Cursor cursor, Snapshot now, Filter filter, int limit) {
        List<Stretch> unread = cursor.unread(now);
        return handle.createQuery(PAGE)
                .define("message", filter.message() == null ? "" : "AND message_id = :message")
                .bindArray(
                        "places",
                        Long.class,
                        unread.stream().map(stretch -> stretch.after().place()).toList())
                .bindArray(
                        "serials",
                        Long.class,
                        unread.stream().map(stretch -> stretch.after().serial()).toList())
                .bindArray("ends", Long.class, unread.stream().map(Stretch::end).toList())
                .bindArray("running", Long.class, now.running())
                .bindByType("message", filter.message(), UUID.class)
                .bind("topic", filter.like())
                .bind("onlySteps", filter.onlySteps())
                .bind("search", filter.topic() == null ? limit + 1 : LONGEST_SEARCH)
                .setFetchSize(64);
    }

    private static Page page(ResultSet rows, Cursor start, Snapshot now, int limit) throws SQLException {
        List<Item> items = new ArrayList<>();
        for (int size = 0; rows.next(); ) {
            if (items.size() == limit || size > LARGEST) {
                return new Page(items, items.get(items.size() - 1).cursor(), true);
            }
            Mark mark = new Mark(rows.getLong("place"), rows.getLong("serial"));
            Cursor past = start.past(mark, now);
            if (rows.getBoolean("is_wanted")) {
                Event event = event(rows, mark);
                items.add(new Item(event, past));
                size += event.text().length()
                        + 64 * event.counts().size()
                        + 32 * past.gaps().size();
            }
            if (rows.getBoolean("is_last")) {
                return new Page(items, past, true);
            }
        }
        return new Page(items, now.cursor(), false);
    }

    private static Event event(ResultSet row, Mark mark) throws SQLException {
        Map<String, Long> counts = new TreeMap<>();
        String json = row.getString("counts");
        if (json != null) {
            Json.read(json, JsonNode.class)
                    .properties()
                    .forEach(
                            count -> counts.put(count.getKey(), count.getValue().asLong()));
        }
        return new Event(
                mark.toString(),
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
                counts);
    }
}
