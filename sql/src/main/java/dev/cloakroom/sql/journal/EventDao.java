package dev.cloakroom.sql.journal;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.statement.Update;
import org.jspecify.annotations.Nullable;

/** Writes to the journal. */
public final class EventDao {
    /**
     * Inserts one event from the node {@code :node} for each row of {@code steps}, so that a single statement can make
     * a change and record it in the journal.
     */
    public static final String INSERT_STEPS = """
            INSERT INTO cloakroom.event (day, place, time, topic, level, host, process, message_id, step, outlet, code,
                                         text, duration_ms, elapsed_ms, counts)
            SELECT slot.day, slot.place, :now, 'cloakroom.message', s.level, :node, 'cloakroom', m.id, s.step, s.outlet,
                   s.code, s.text, s.duration_ms, greatest(0, extract(epoch FROM :now - m.received_at) * 1000), NULL
            FROM steps s JOIN cloakroom.message m ON m.id = s.message, cloakroom.journal_slot slot""";

    private static final Map<String, Function<JournalEntry, @Nullable Object>> COLUMNS = Map.ofEntries(
            Map.entry("time", entry -> entry.time),
            Map.entry("topic", entry -> entry.topic),
            Map.entry("level", entry -> entry.level),
            Map.entry("host", entry -> entry.host),
            Map.entry("process", entry -> entry.process),
            Map.entry("actor", entry -> entry.actor),
            Map.entry("message", JournalEntry::messageId),
            Map.entry("step", JournalEntry::step),
            Map.entry("outlet", JournalEntry::outlet),
            Map.entry("code", JournalEntry::code),
            Map.entry("answer", JournalEntry::answer),
            Map.entry("text", JournalEntry::text),
            Map.entry("duration", JournalEntry::durationMs),
            Map.entry("elapsed", JournalEntry::elapsedMs),
            Map.entry("counts", JournalEntry::countsAsJson));

    private final Jdbi jdbi;
    private final String node;

    /** If the connections of {@code jdbi} are in a transaction, the events commit or roll back with it. */
    public EventDao(Jdbi jdbi, String node) {
        this.jdbi = jdbi;
        this.node = node;
    }

    /** Inserts the events atomically, in list order. Audit events go to their own partition, whose day is in 1900. */
    public void add(List<JournalEntry> entries) {
        if (entries.isEmpty()) {
            return;
        }
        jdbi.useHandle(handle -> {
            Update insert = handle.createUpdate("""
            INSERT INTO cloakroom.event (day, place, time, topic, level, host, process, actor, message_id, step, outlet,
                                         code, text, duration_ms, elapsed_ms, counts, answer)
            SELECT CASE WHEN topic = 'cloakroom.audit' THEN DATE '1900-01-01' ELSE slot.day END, slot.place,
                           CAST(time AS timestamptz), topic, level, coalesce(host, :node),
                   coalesce(process, 'cloakroom'), actor, CAST(message AS uuid), step, outlet, code, text,
                   CAST(duration AS bigint), CAST(elapsed AS bigint), CAST(counts AS jsonb), answer
            FROM (SELECT unnest(:time) AS time, unnest(:topic) AS topic, unnest(:level) AS level, unnest(:host) AS host,
                         unnest(:process) AS process, unnest(:actor) AS actor, unnest(:message) AS message,
                         unnest(:step) AS step, unnest(:outlet) AS outlet, unnest(:code) AS code, unnest(:text) AS text,
                         unnest(:duration) AS duration, unnest(:elapsed) AS elapsed, unnest(:counts) AS counts,
                                 unnest(:answer) AS answer) e,
                 cloakroom.journal_slot slot""");
            COLUMNS.forEach((name, value) -> insert.bind(name, column(entries, value)));
            insert.bind("node", node).execute();
        });
    }

    private static Argument column(List<JournalEntry> entries, Function<JournalEntry, @Nullable Object> value) {
        @Nullable String[] texts = new String[entries.size()];
        for (int i = 0; i < texts.length; i++) {
            Object found = value.apply(entries.get(i));
            // PostgreSQL's text cannot hold a NUL.
            texts[i] = found == null ? null : found.toString().replace('\0', '\uFFFD');
        }
        return (position, statement, context) -> statement.setObject(position, texts);
    }
}
