package dev.cloakroom.sql.payload;

import dev.cloakroom.protocol.ProblemException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.StatementContext;

/** Tracks the bytes that stores and tokens use, and the bytes that their drafts have reserved. */
public final class QuotaDao {
    /** An arbitrary advisory lock key. Nothing else in the database may use it. */
    private static final long LOCK_KEY = 0x636c6f616b51L;

    /** Running totals expire, because they miss bytes stored without a reservation just before a quota is first set. */
    private static final Duration MAX_TOTAL_AGE = Duration.ofSeconds(10);

    private final Jdbi direct;

    public QuotaDao(Jdbi direct) {
        this.direct = direct;
    }

    /** The bytes that all other payloads and drafts use in a draft's store, and under its token. */
    public record QuotaUsage(long storeBytes, long tokenBytes) {}

    /**
     * Reserves the size that a draft may grow to. Reservations are serialized across all nodes. Threads that wait for
     * their turn on this node hold no connection.
     *
     * <p>{@code decision} is first called with running totals, which ignore recent deletions and so are never too low.
     * All payloads are summed only if it refuses those totals, or if they are too old.
     *
     * @param decision returns the size to reserve, or refuses by throwing a {@link ProblemException}
     */
    public synchronized long reserve(UUID draft, ToLongFunction<QuotaUsage> decision) {
        return direct.inTransaction(handle -> {
            // Do not wait for a sync while holding the lock. This is safe: a crash loses the reservation and the totals
            // together, and the upload's commit comes later in the same write-ahead log.
            // If this node freezes, the database ends its session before the other nodes' wait for the lock times out.
            handle.execute("""
                    SELECT set_config('synchronous_commit', 'off', TRUE), set_config('idle_in_transaction_session_timeout', '5s', TRUE),
                           pg_advisory_xact_lock(?)""", LOCK_KEY);
            long size = decideOnTotals(handle, draft, decision)
                    .orElseGet(() -> decision.applyAsLong(sumPayloads(handle, draft)));
            handle.createUpdate("""
                            WITH totals AS (
                                UPDATE cloakroom.quota_total t SET bytes = t.bytes + :size - d.reserved
                                FROM cloakroom.payload d
                                WHERE d.id = :id AND (t.scope, t.name) IN (('store', d.store), ('token', d.token)))
                            UPDATE cloakroom.payload SET reserved = :size WHERE id = :id""").bind("id", draft).bind("size", size).execute();
            return size;
        });
    }

    /** Returns empty if the totals are missing or too old, or if {@code decision} refuses them. */
    private static Optional<Long> decideOnTotals(Handle handle, UUID draft, ToLongFunction<QuotaUsage> decision) {
        Optional<QuotaUsage> totals = handle.createQuery("""
                        WITH recent AS (SELECT * FROM cloakroom.quota_total WHERE summed_at > now() - :millis * INTERVAL '1 millisecond')
                        SELECT s.bytes - d.reserved AS store, coalesce(t.bytes - d.reserved, 0) AS token
                        FROM cloakroom.payload d
                        JOIN recent s ON s.scope = 'store' AND s.name = d.store
                        LEFT JOIN recent t ON t.scope = 'token' AND t.name = d.token
                        WHERE d.id = :id AND (d.token IS NULL OR t.name IS NOT NULL)""")
                .bind("id", draft)
                .bind("millis", MAX_TOTAL_AGE.toMillis())
                .map(QuotaDao::used)
                .findOne();
        try {
            return totals.map(decision::applyAsLong);
        } catch (ProblemException quotaExceeded) {
            return Optional.empty();
        }
    }

    /** Sums all payloads, and resets the running totals of the draft's store and token. */
    private static QuotaUsage sumPayloads(Handle handle, UUID draft) {
        return handle.createQuery("""
                        WITH d AS (SELECT store, token, reserved FROM cloakroom.payload WHERE id = :id),
                        others AS (
                            SELECT coalesce(sum(greatest(p.size, p.reserved)) FILTER (WHERE p.store = d.store), 0) AS store,
                                   coalesce(sum(greatest(p.size, p.reserved)) FILTER (WHERE p.token = d.token), 0) AS token
                            FROM cloakroom.payload p, d WHERE p.id != :id),
                        totals AS (
                            INSERT INTO cloakroom.quota_total (scope, name, bytes, summed_at)
                            SELECT t.scope, t.name, t.bytes + d.reserved, now()
                            FROM d, others o,
                                 LATERAL (VALUES ('store', d.store, o.store), ('token', d.token, o.token)) t (scope, name, bytes)
                            WHERE t.name IS NOT NULL
                            ON CONFLICT (scope, name) DO UPDATE SET bytes = excluded.bytes, summed_at = excluded.summed_at)
                        SELECT * FROM others""").bind("id", draft).map(QuotaDao::used).one();
    }

    private static QuotaUsage used(ResultSet row, StatementContext context) throws SQLException {
        return new QuotaUsage(row.getLong("store"), row.getLong("token"));
    }

    /** Returns the bytes that count against the quota of each store that is not empty. */
    public Map<String, Long> usedByStore() {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT store, sum(greatest(size, reserved)) FROM cloakroom.payload GROUP BY store")
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** Returns the bytes that resumable uploads into these stores have declared but not yet sent. */
    public long outstandingBytes(Collection<String> stores) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT least(coalesce(sum(length - received), 0), 1e18) FROM cloakroom.upload
                        WHERE store = ANY (:stores) AND expires_at IS NOT NULL""")
                .bindArray("stores", String.class, stores)
                .mapTo(Long.class)
                .one());
    }
}
