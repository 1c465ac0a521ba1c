package dev.cloakroom.sql.report;

import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** The catalog queries of the console. Their cost grows with the amount of unsettled work, not with the history. */
public final class ConsoleDao {
    private final Jdbi direct;

    public ConsoleDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * The payloads that are in a store for the same reason. A payload counts once, under its longest-lasting reason.
     *
     * @param reason suspended, pending, held, kept, uploading or deleting
     * @param token the sender's token, if the node uses tokens
     */
    public record StoreUsage(
            String store,
            String reason,
            @Nullable String outlet,
            @Nullable String token,
            long payloads,
            long bytes) {}

    /**
     * The deliveries that are suspended at one outlet with the same error code.
     *
     * @param outlet null for the code {@code no-outlet}, which forms a single group
     * @param since the earliest time at which one of them was suspended with this code. A failed retry does not reset
     *     it
     */
    public record SuspendedGroup(
            @Nullable String outlet, String code, long count, long bytes, Instant since, List<UUID> newest) {}

    /** An outlet's deliveries that have failed and wait for another attempt, with the most recent error. */
    public record FailingDeliveries(String outlet, long count, String code, String description) {}

    /** A resumable upload that waits for more data. {@code transaction} is its client transaction, if it has one. */
    public record UnfinishedUpload(
            UUID id,
            String inbox,
            @Nullable String name,
            @Nullable String sender,
            long received,
            @Nullable Long length,
            Instant expiresAt,
            @Nullable UUID transaction) {}

    /** A message whose delivery has failed, and the number of later messages with the same key that wait for it. */
    public record BlockingMessage(String outlet, UUID id, String name, String code, long blocked) {}

    /** Returns the messages that have blocked their keys for the longest time. */
    public List<BlockingMessage> blockingMessages(int limit) {
        return direct.withHandle(handle -> handle.select("""
        SELECT outlet, message, error_code, (SELECT name FROM cloakroom.message WHERE id = message),
               (SELECT count(*) <followers>)
        FROM (SELECT * FROM cloakroom.delivery d
              WHERE (state = 'suspended' OR (state = 'pending' AND failing_since IS NOT NULL)) AND error_code IS NOT NULL
                AND order_key IS NOT NULL AND NOT waits AND (SELECT TRUE <followers> LIMIT 1)
              ORDER BY order_place LIMIT ?) d""", limit)
                .define(
                        "followers",
                        "FROM cloakroom.delivery f WHERE f.outlet = d.outlet AND f.order_key = d.order_key AND f.waits AND f.state IN ('pending', 'suspended')")
                .map((row, context) -> new BlockingMessage(
                        row.getString("outlet"),
                        Columns.id(row, "message"),
                        row.getString("name"),
                        row.getString("error_code"),
                        row.getLong("count")))
                .list());
    }

    public List<StoreUsage> storeUsage() {
        return direct.withHandle(handle -> handle.createQuery("""
                WITH claim AS (
                    SELECT DISTINCT ON (message) message AS id, state AS reason, outlet
                    FROM (SELECT message, state, outlet FROM cloakroom.delivery WHERE state IN ('pending', 'suspended')
                          UNION ALL
                          SELECT id, own_state, NULL FROM cloakroom.message WHERE own_state IN ('held', 'suspended')) c
                    ORDER BY message, state DESC, outlet)
                SELECT p.store, c.outlet, p.token, count(*) AS payloads, sum(greatest(p.size, p.reserved, u.received)) AS bytes,
                       CASE p.state WHEN 'draft' THEN 'uploading' WHEN 'released' THEN 'deleting'
                                    ELSE coalesce(c.reason, 'kept') END AS why
                FROM cloakroom.payload p LEFT JOIN claim c USING (id)
                LEFT JOIN (SELECT id, received FROM cloakroom.upload
                           WHERE id IN (SELECT id FROM cloakroom.payload WHERE state = 'draft' AND expires_at IS NOT NULL)) u USING (id)
                GROUP BY p.store, why, c.outlet, p.token ORDER BY bytes DESC""")
                .map((row, context) -> new StoreUsage(
                        row.getString("store"),
                        row.getString("why"),
                        row.getString("outlet"),
                        row.getString("token"),
                        row.getLong("payloads"),
                        row.getLong("bytes")))
                .list());
    }

    /** Returns the groups of suspended deliveries, with the most bytes first. */
    public List<SuspendedGroup> suspendedGroups(int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                WITH stuck AS (
                    SELECT message, outlet, error_code AS code,
                           CASE WHEN first_suspended_code = error_code AND first_suspended_at >= created_at
                                THEN first_suspended_at ELSE changed_at END AS since
                    FROM cloakroom.delivery WHERE state = 'suspended'
                    UNION ALL
                    SELECT message, outlet, code, since FROM cloakroom.suspension WHERE outlet IS NULL)
                SELECT CASE WHEN code <> 'no-outlet' THEN outlet END AS place, code, count(*) AS count, sum(size) AS bytes,
                       min(since) AS since, (array_agg(message ORDER BY message DESC))[1 : 3] AS newest
                FROM stuck JOIN cloakroom.payload ON id = message
                GROUP BY place, code ORDER BY bytes DESC, place, code LIMIT :limit""")
                .bind("limit", limit)
                .map((row, context) -> new SuspendedGroup(
                        row.getString("place"),
                        row.getString("code"),
                        row.getLong("count"),
                        row.getLong("bytes"),
                        Columns.instant(row, "since"),
                        List.of((UUID[]) row.getArray("newest").getArray())))
                .list());
    }

    public List<FailingDeliveries> failingDeliveries() {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT DISTINCT ON (outlet) outlet, count(*) OVER (PARTITION BY outlet), error_code, error_description
                FROM cloakroom.delivery WHERE state = 'pending' AND failing_since IS NOT NULL AND failures > 0
                        ORDER BY outlet, changed_at DESC""")
                .map((row, context) ->
                        new FailingDeliveries(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)))
                .list());
    }

    /** Returns the newest unfinished uploads of a token, or of all tokens if it is null. */
    public List<UnfinishedUpload> unfinishedUploads(@Nullable String token, Instant now, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT id, inbox, envelope ->> 'name' AS name, envelope ->> 'sender' AS sender, received, length, expires_at, transaction
                FROM cloakroom.upload WHERE expires_at > :now AND (CAST(:token AS text) IS NULL OR token = :token)
                ORDER BY id DESC LIMIT :limit""")
                .bind("token", token)
                .bind("now", now)
                .bind("limit", limit)
                .map((row, context) -> new UnfinishedUpload(
                        Columns.id(row, "id"),
                        row.getString("inbox"),
                        row.getString("name"),
                        row.getString("sender"),
                        row.getLong("received"),
                        row.getObject("length", Long.class),
                        Columns.instant(row, "expires_at"),
                        row.getObject("transaction", UUID.class)))
                .list());
    }
}
