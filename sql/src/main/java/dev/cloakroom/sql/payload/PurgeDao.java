package dev.cloakroom.sql.payload;

import java.time.Instant;
import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.Jdbi;

/** Deletes old messages and client transactions, one page at a time, together with their upload keys. */
public final class PurgeDao {
    private static final int PAGE_SIZE = 500;

    private final Jdbi direct;

    public PurgeDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * Deletes the messages whose payload was deleted before the given time, and the settled client transactions that
     * have no message left.
     *
     * @param keptKeyPrefix the prefix of the keys that are kept until their owner deletes them
     */
    public void deleteOlderThan(Instant before, String keptKeyPrefix) {
        repeat(handle -> handle.createQuery("""
                        WITH old AS (
                            DELETE FROM cloakroom.message WHERE id IN (
                                SELECT id FROM cloakroom.message m
                                WHERE emptied_at < :before
                                  -- Delete only whole batches, since form keys and delivery order span a batch.
                                  AND NOT EXISTS (SELECT FROM cloakroom.message o
                                                  WHERE ((o.batch = m.batch AND o.batch != o.id) OR o.id = m.batch)
                                                    AND (o.emptied_at < :before) IS NOT TRUE)
                                LIMIT :page FOR UPDATE SKIP LOCKED)
                            RETURNING id, batch),
                        -- Later files of a form have the key KEY, line break, NUMBER, which can look like a kept key.
                        keys AS (DELETE FROM cloakroom.upload u USING old
                                 WHERE u.id = old.id AND (starts_with(key, :kept) AND old.batch = old.id) IS NOT TRUE)
                        SELECT count(*) FROM old""")
                .bind("before", before)
                .bind("page", PAGE_SIZE)
                .bind("kept", keptKeyPrefix)
                .mapTo(Integer.class)
                .one());
        repeat(handle -> handle.createUpdate("""
                        DELETE FROM cloakroom.client_transaction WHERE id IN (
                            SELECT id FROM cloakroom.client_transaction t
                            WHERE state IN ('committed', 'rolled-back') AND active_at < :before
                              AND NOT EXISTS (SELECT FROM cloakroom.upload WHERE transaction = t.id)
                            LIMIT :page FOR UPDATE SKIP LOCKED)""")
                .bind("before", before)
                .bind("page", PAGE_SIZE)
                .execute());
    }

    private void repeat(HandleCallback<Integer, RuntimeException> page) {
        int count;
        do {
            count = direct.withHandle(page);
        } while (count == PAGE_SIZE);
    }
}
