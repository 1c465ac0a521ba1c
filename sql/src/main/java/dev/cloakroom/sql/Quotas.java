package dev.cloakroom.sql;

import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;

/** What stores and tokens hold, and what their drafts have reserved. */
public final class Quotas {
    /** Any number that nothing else in the database locks. */
    private static final long LOCK = 0x636c6f616b51L;

    private final Jdbi direct;

    Quotas(Jdbi direct) {
        this.direct = direct;
    }

    /** The bytes that all other payloads and drafts take of a draft's store, and of its token. */
    public record Used(long ofStore, long ofToken) {}

    /**
     * Sets what a draft may grow to. One reservation is made at a time, on all nodes, and those that wait on this one
     * hold no connection.
     *
     * @param decision gives the size, or refuses by throwing
     */
    public synchronized long reserve(UUID draft, ToLongFunction<Used> decision) {
        return direct.inTransaction(handle -> {
            handle.execute("SELECT pg_advisory_xact_lock(?)", LOCK);
            long size = decision.applyAsLong(handle.createQuery("""
                            SELECT coalesce(sum(greatest(p.size, p.reserved)) FILTER (WHERE p.store = d.store), 0) AS store,
                                   coalesce(sum(greatest(p.size, p.reserved)) FILTER (WHERE p.token = d.token), 0) AS token
                            FROM cloakroom.payload p, (SELECT store, token FROM cloakroom.payload WHERE id = :id) d
                            WHERE p.id <> :id""")
                    .bind("id", draft)
                    .map((row, context) -> new Used(row.getLong("store"), row.getLong("token")))
                    .one());
            handle.execute("UPDATE cloakroom.payload SET reserved = ? WHERE id = ?", size, draft);
            return size;
        });
    }

    /** What counts against the quota of each store that holds anything. */
    public Map<String, Long> takenByStore() {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT store, sum(greatest(size, reserved)) FROM cloakroom.payload GROUP BY store")
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** What the resumable uploads into these stores have declared and not yet sent. */
    public long stillToCome(Collection<String> stores) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT least(coalesce(sum(length - received), 0), 1e18) FROM cloakroom.upload
                        WHERE store = ANY (:stores) AND expires_at IS NOT NULL""")
                .bindArray("stores", String.class, stores)
                .mapTo(Long.class)
                .one());
    }
}
