package dev.cloakroom.sql;

import dev.cloakroom.protocol.Json;
import java.util.List;
import org.jdbi.v3.core.Jdbi;

/** Writes to the journal. */
public final class Events {
    /**
     * Journals a step of the node {@code :node} for each row of {@code steps}, so that one statement can make a change and
     * tell of it.
     */
    static final String OF_STEPS = """
            INSERT INTO cloakroom.event (day, place, time, topic, level, host, process, message_id, step, outlet, code,
                                         text, duration_ms, elapsed_ms, counts)
            SELECT slot.day, slot.place, :now, 'cloakroom.message', s.level, :node, 'cloakroom', m.id, s.step, s.outlet,
                   s.code, s.text, s.duration_ms, greatest(0, extract(epoch FROM :now - m.received_at) * 1000), NULL
            FROM steps s JOIN cloakroom.message m ON m.id = s.message, cloakroom.journal_slot slot""";

    private final Jdbi jdbi;
    private final String node;

    /** What it adds shares the fate of the connections' transaction, if they have one. */
    public Events(Jdbi jdbi, String node) {
        this.jdbi = jdbi;
        this.node = node;
    }

    /** Adds all or none, in their order. */
    public void add(List<Entry> entries) {
        if (entries.isEmpty()) {
            return;
        }
        String json = Json.write(entries.stream().map(entry -> entry.columns).toList());
        jdbi.useHandle(handle ->
                handle.createUpdate("""
                INSERT INTO cloakroom.event (day, place, time, topic, level, host, process, actor, message_id, step,
                                             outlet, code, text, duration_ms, elapsed_ms, counts)
                SELECT slot.day, slot.place, time, topic, level, coalesce(host, :node), coalesce(process, 'cloakroom'),
                       actor, message_id, step, outlet, code, text, duration_ms, elapsed_ms, counts
                FROM json_populate_recordset(CAST(NULL AS cloakroom.event), CAST(:json AS json)),
                     cloakroom.journal_slot slot""").bind("node", node).bind("json", json).execute());
    }
}
