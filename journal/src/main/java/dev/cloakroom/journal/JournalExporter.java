package dev.cloakroom.journal;

import java.io.IOException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Copies every event to a sink, and keeps its cursor in the database. Only one node at a time exports to a sink. */
public final class JournalExporter {
    private static final int PAGE_SIZE = 1_000;

    /** Limits the pages per run, so that the node can shut down. */
    private static final int MAX_PAGES = 50;

    private final String name;
    private final EventSink sink;
    private final Jdbi jdbi;
    private final JournalReader reader;

    /** The export starts at {@code first}, unless a cursor is already stored under this name. */
    public JournalExporter(String name, EventSink sink, Cursor first, Jdbi jdbi) {
        this.name = name;
        this.sink = sink;
        this.jdbi = jdbi;
        this.reader = new JournalReader(jdbi);
        jdbi.useHandle(handle -> handle.execute(
                "INSERT INTO cloakroom.follower VALUES (?, ?) ON CONFLICT DO NOTHING", name, first.toString()));
    }

    /**
     * Exports new events. A background task calls this. It takes a session-level lock, because an open transaction
     * would delay vacuum.
     */
    public void catchUp() throws IOException {
        jdbi.useHandle(handle -> {
            if (lock(handle, "pg_try_advisory_lock")) {
                try {
                    copy(handle);
                } finally {
                    lock(handle, "pg_advisory_unlock");
                }
            }
        });
    }

    private void copy(Handle handle) throws IOException {
        String cursor = handle.select("SELECT cursor FROM cloakroom.follower WHERE name = ?", name)
                .mapTo(String.class)
                .one();
        for (int count = 0; count < MAX_PAGES; count++) {
            JournalReader.Page page = reader.readAfter(Cursor.parse(cursor).orElseThrow(), EventFilter.ALL, PAGE_SIZE);
            sink.write(page.events(), cursor);
            if (!page.items().isEmpty()) {
                cursor = page.cursor().toString();
                handle.execute("UPDATE cloakroom.follower SET cursor = ? WHERE name = ?", cursor, name);
            }
            if (!page.hasMore()) {
                return;
            }
        }
    }

    private boolean lock(Handle handle, String function) {
        return handle.select("SELECT " + function + "(hashtext('cloakroom.follower'), hashtext(?))", name)
                .mapTo(Boolean.class)
                .one();
    }
}
