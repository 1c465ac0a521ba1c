package dev.cloakroom.sql.report;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.Status.Backlog;
import dev.cloakroom.protocol.Status.Holdings;
import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.sql.flow.OutletFlowDao;
import dev.cloakroom.sql.flow.OutletWait;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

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

    /** The unsettled deliveries from one inbox to one outlet that have the same state and wait for the same reason. */
    public record BacklogPart(
            String inbox,
            String outlet,
            boolean isPending,
            @Nullable WaitReason waitingFor,
            long count,
            Instant oldest) {}

    public List<BacklogPart> backlog() {
        return direct.withHandle(handle -> handle.select("""
                SELECT inbox, outlet, state, waiting_for, count(*), min(created_at) AS oldest
                FROM cloakroom.delivery_wait WHERE state IN ('pending', 'suspended') GROUP BY 1, 2, 3, 4""")
                .map((row, context) -> new BacklogPart(
                        row.getString("inbox"),
                        row.getString("outlet"),
                        row.getString("state").equals("pending"),
                        Columns.waitReason(row),
                        row.getLong("count"),
                        Columns.instant(row, "oldest")))
                .list());
    }

    /** Adds up the parts for each named outlet, and for any other outlet that has a backlog. */
    public Map<String, Backlog> outlets(
            Collection<String> names, List<BacklogPart> parts, Set<String> paused, Instant now) {
        Map<String, OutletWait> waits = direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.outlet_flow WHERE waiting_for IS NOT NULL")
                .map((row, context) ->
                        Map.entry(row.getString("outlet"), requireNonNull(OutletFlowDao.readReportedWait(row))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
        Map<String, List<BacklogPart>> byOutlet = new LinkedHashMap<>();
        names.forEach(name -> byOutlet.put(name, new ArrayList<>()));
        parts.forEach(part -> byOutlet.computeIfAbsent(part.outlet(), removed -> new ArrayList<>())
                .add(part));
        Map<String, Backlog> outlets = new LinkedHashMap<>();
        byOutlet.forEach((name, own) -> outlets.put(
                name,
                total(own, paused.contains(name) ? new OutletWait(WaitReason.PAUSE, null) : waits.get(name), now)));
        return outlets;
    }

    /** Adds up some parts of one outlet's backlog. */
    public static Backlog total(List<BacklogPart> parts, @Nullable OutletWait wait, Instant now) {
        Map<String, Long> waiting = new TreeMap<>();
        parts.stream()
                .filter(part -> part.waitingFor() != null)
                .forEach(part -> waiting.merge(String.valueOf(part.waitingFor()), part.count(), Long::sum));
        return new Backlog(
                parts.stream()
                        .filter(BacklogPart::isPending)
                        .mapToLong(BacklogPart::count)
                        .sum(),
                parts.stream()
                        .filter(part -> !part.isPending())
                        .mapToLong(BacklogPart::count)
                        .sum(),
                wait != null && wait.reason() == WaitReason.PAUSE,
                parts.stream()
                        .filter(BacklogPart::isPending)
                        .map(part -> Duration.between(part.oldest(), now).toSeconds())
                        .max(Long::compare)
                        .orElse(null),
                waiting,
                wait == null ? null : wait.reason(),
                wait == null ? null : wait.until());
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
