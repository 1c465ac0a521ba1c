package dev.cloakroom.sql;

import java.time.Instant;
import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.Jdbi;

/** Forgets what has been over for long enough, a page at a time, and the keys with it. */
public final class History {
    private static final int PAGE = 500;

    private final Jdbi direct;

    History(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * Removes the messages whose payload went before the time, and the transactions that have none left.
     *
     * @param keptKeys the start of the keys that stay until their owner lets them go
     */
    public void purge(Instant before, String keptKeys) {
        repeat(handle -> handle.createQuery("""
                        WITH old AS (
                            DELETE FROM cloakroom.message WHERE id IN (
                                SELECT id FROM cloakroom.message m
                                WHERE emptied_at < :before
                                  -- A batch goes as one: a form's key covers all its files, and a line all its deliveries.
                                  AND NOT EXISTS (SELECT FROM cloakroom.message o
                                                  WHERE ((o.batch = m.batch AND o.batch != o.id) OR o.id = m.batch)
                                                    AND (o.emptied_at < :before) IS NOT TRUE)
                                LIMIT :page FOR UPDATE SKIP LOCKED)
                            RETURNING id, batch),
                        -- A form's later files have its key, a line break and a number, which can look like a kept key.
                        keys AS (DELETE FROM cloakroom.upload u USING old
                                 WHERE u.id = old.id AND (starts_with(key, :kept) AND old.batch = old.id) IS NOT TRUE)
                        SELECT count(*) FROM old""")
                .bind("before", before)
                .bind("page", PAGE)
                .bind("kept", keptKeys)
                .mapTo(Integer.class)
                .one());
        repeat(handle -> handle.createUpdate("""
                        DELETE FROM cloakroom.client_transaction WHERE id IN (
                            SELECT id FROM cloakroom.client_transaction t
                            WHERE state IN ('committed', 'rolled-back') AND active_at < :before
                              AND NOT EXISTS (SELECT FROM cloakroom.upload WHERE transaction = t.id)
                            LIMIT :page FOR UPDATE SKIP LOCKED)""")
                .bind("before", before)
                .bind("page", PAGE)
                .execute());
    }

    private void repeat(HandleCallback<Integer, RuntimeException> page) {
        int count;
        do {
            count = direct.withHandle(page);
        } while (count == PAGE);
    }
}
