package dev.cloakroom.journal;

import java.io.IOException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Copies every event to a sink, from a cursor that is kept in the database. Of several nodes, one does so at a time. */
public final class Follower {
    private static final int PAGE = 1_000;

    /** A round ends after these, so that the node can stop. */
    private static final int MOST_PAGES = 50;

    private final String name;
    private final Sink sink;
    private final Jdbi jdbi;
    private final Pages pages;

    /** It starts at {@code first}, unless it has run before. */
    public Follower(String name, Sink sink, Cursor first, Jdbi jdbi) {
        this.name = name;
        this.sink = sink;
        this.jdbi = jdbi;
        this.pages = new Pages(jdbi);
        jdbi.useHandle(handle -> handle.execute(
                "INSERT INTO cloakroom.follower VALUES (?, ?) ON CONFLICT DO NOTHING", name, first.toString()));
    }

    /** One round of the sweeper. The lock is the session's, since an open transaction would hold vacuum back. */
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
        for (int count = 0; count < MOST_PAGES; count++) {
            Pages.Page page = pages.after(Cursor.parse(cursor).orElseThrow(), Filter.ALL, PAGE);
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
