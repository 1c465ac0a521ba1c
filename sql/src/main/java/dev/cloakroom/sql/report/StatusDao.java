package dev.cloakroom.sql.report;

import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.Status.Backlog;
import dev.cloakroom.protocol.Status.Holdings;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Jdbi;

/** Computes the totals that {@code status} reports. */
public final class StatusDao {
    private final Jdbi direct;

    public StatusDao(Jdbi direct) {
        this.direct = direct;
    }

    /** Returns the contents of each named store. A released payload counts until its bytes are deleted. */
    public Map<String, Holdings> stores(Collection<String> names) {
        Map<String, Holdings> stores = new LinkedHashMap<>();
        names.forEach(name -> stores.put(name, new Holdings(0, 0, 0)));
        direct.useHandle(handle -> handle.createQuery("""
                SELECT store, count(*) FILTER (WHERE state <> 'draft') AS payloads,
                       count(*) FILTER (WHERE state = 'draft') AS drafts, sum(size) + (SELECT coalesce(sum(coalesce(u.size, u.received)), 0)
                                            FROM cloakroom.payload d JOIN cloakroom.upload u USING (id)
                                            WHERE d.state = 'draft' AND d.expires_at IS NOT NULL AND d.store = p.store) AS bytes
                FROM cloakroom.payload p GROUP BY store""")
                .map((row, context) -> Map.entry(
                        row.getString("store"),
                        new Holdings(row.getLong("payloads"), row.getLong("drafts"), row.getLong("bytes"))))
                .forEach(store -> stores.put(store.getKey(), store.getValue())));
        return stores;
    }

    /** Returns the backlog of each named outlet, and of any other outlet that has one. */
    public Map<String, Backlog> outlets(Collection<String> names, Set<String> paused, Instant now) {
        Map<String, Backlog> outlets = new LinkedHashMap<>();
        names.forEach(name -> outlets.put(name, new Backlog(0, 0, paused.contains(name), null)));
        direct.useHandle(handle -> handle.createQuery("""
                SELECT d.outlet, count(*) FILTER (WHERE d.state = 'pending') AS pending,
                       count(*) FILTER (WHERE d.state = 'suspended') AS suspended,
                       CAST(floor(extract(epoch FROM :now - min(d.created_at) FILTER (WHERE d.state = 'pending'))) AS bigint) AS oldest
                FROM cloakroom.delivery d
                WHERE d.state IN ('pending', 'suspended') GROUP BY d.outlet""")
                .bind("now", now)
                .map((row, context) -> Map.entry(
                        row.getString("outlet"),
                        new Backlog(
                                row.getLong("pending"),
                                row.getLong("suspended"),
                                paused.contains(row.getString("outlet")),
                                row.getObject("oldest", Long.class))))
                .forEach(outlet -> outlets.put(outlet.getKey(), outlet.getValue())));
        return outlets;
    }

    /** Returns the suspensions, grouped by outlet and error code, largest group first. */
    public List<Status.Suspended> suspended() {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT s.outlet, s.code, count(*) AS count, sum(m.size) AS bytes
                        FROM cloakroom.suspension s JOIN cloakroom.message m ON m.id = s.message
                        GROUP BY s.outlet, s.code
                        ORDER BY count DESC, outlet, code""")
                .map((row, context) -> new Status.Suspended(
                        row.getString("outlet"), row.getString("code"), row.getLong("count"), row.getLong("bytes")))
                .list());
    }

    /** Fails if the database cannot be reached. */
    public void ping() {
        direct.useHandle(handle -> handle.execute("SELECT 1"));
    }
}
