package dev.cloakroom.sql.flow;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.sql.jdbc.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Stores the state of each outlet's flow control. Each method commits at once. */
public final class OutletFlowDao {

    private final Jdbi direct;

    public OutletFlowDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * Everything that decides whether an outlet's waiting deliveries are released.
     *
     * @param released the deliveries that are released and have not begun, counted up to a limit
     * @param justReleased those among them that were released in the last half minute
     * @param permits the rate permits that are taken
     * @param nextPermitAt when the first of them expires
     * @param reportedWait the wait that users are being told of
     */
    public record Snapshot(
            String outlet,
            OutletFlow flow,
            boolean isPaused,
            boolean hasWaiting,
            int released,
            int justReleased,
            int permits,
            @Nullable Instant nextPermitAt,
            @Nullable OutletWait reportedWait) {}

    public OutletFlow find(String outlet) {
        return direct.withHandle(handle -> handle.select("SELECT * FROM cloakroom.outlet_flow WHERE outlet = ?", outlet)
                .map((row, context) -> flow(row))
                .findOne()
                .orElse(OutletFlow.HEALTHY));
    }

    public List<Snapshot> snapshots(Collection<String> outlets, int maxReleased, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT *, EXISTS (SELECT FROM cloakroom.pause p WHERE p.outlet = o.outlet) AS is_paused,
                       (SELECT TRUE FROM cloakroom.delivery d WHERE d.outlet = o.outlet AND state = 'pending' AND dispatch = 'waiting'
                        ORDER BY waiting_since LIMIT 1) AS has_waiting
                FROM unnest(:outlets) o (outlet) LEFT JOIN cloakroom.outlet_flow USING (outlet),
                     LATERAL (SELECT count(*) AS released, count(*) FILTER (WHERE changed_at > :now - INTERVAL '30 seconds') AS just_released
                              FROM (SELECT changed_at FROM cloakroom.delivery d
                                    WHERE d.outlet = o.outlet AND state = 'pending' AND dispatch = 'released'
                                    ORDER BY waiting_since LIMIT :limit) r) queued,
                     LATERAL (SELECT count(*) AS permits, min(expires_at) AS next_permit_at FROM cloakroom.rate_permit r
                              WHERE r.outlet = o.outlet AND expires_at > :now) taken""")
                .bindArray("outlets", String.class, outlets)
                .bind("limit", maxReleased)
                .bind("now", now)
                .map((row, context) -> new Snapshot(
                        row.getString("outlet"),
                        flow(row),
                        row.getBoolean("is_paused"),
                        row.getBoolean("has_waiting"),
                        row.getInt("released"),
                        row.getInt("just_released"),
                        row.getInt("permits"),
                        Columns.optionalInstant(row, "next_permit_at"),
                        readReportedWait(row)))
                .list());
    }

    public boolean hasKeysToCheck() {
        return direct.withHandle(handle -> handle.select("SELECT min(id) IS NOT NULL FROM cloakroom.order_check")
                .mapTo(Boolean.class)
                .one());
    }

    /** Returns the outages of the outlets whose circuit breakers are open. */
    public Map<String, Outage> outages() {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.outlet_flow WHERE outage ->> 'probeAt' IS NOT NULL")
                .map((row, context) ->
                        Map.entry(row.getString("outlet"), Json.read(row.getString("outage"), Outage.class)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Changes an outlet's outage under a lock, and returns the result. Empty means that there is none. */
    public Optional<Outage> changeOutage(String outlet, UnaryOperator<Optional<Outage>> change) {
        return direct.inTransaction(handle -> {
            Optional<Outage> changed =
                    change.apply(Optional.ofNullable(lock(handle, outlet).outage()));
            handle.createUpdate(
                            "UPDATE cloakroom.outlet_flow SET outage = CAST(:outage AS jsonb) WHERE outlet = :outlet")
                    .bind("outage", changed.map(Json::write).orElse(null))
                    .bind("outlet", outlet)
                    .execute();
            return changed;
        });
    }

    /** Makes the next probe due, for one outlet or, if it is null, for all that are down. */
    public void probeNow(@Nullable String outlet, Instant now) {
        outages().keySet().stream()
                .filter(name -> outlet == null || name.equals(outlet))
                .forEach(name -> changeOutage(
                        name,
                        outage ->
                                outage.map(current -> current.opensBreaker() ? current.restartProbing(now) : current)));
    }

    /** Records a delay that the destination has requested, unless a longer one is running. */
    public void delayUntil(String outlet, Instant end) {
        direct.useHandle(handle -> handle.execute("""
                INSERT INTO cloakroom.outlet_flow AS f (outlet, retry_after) VALUES (?, ?)
                ON CONFLICT (outlet) DO UPDATE SET retry_after = greatest(f.retry_after, excluded.retry_after)""", outlet, end));
    }

    /** Records what users are told that an outlet waits for. */
    public void setReportedWait(String outlet, @Nullable OutletWait wait, Instant now) {
        direct.useHandle(handle -> handle.createUpdate("""
                INSERT INTO cloakroom.outlet_flow (outlet, waiting_for, waiting_until, reported_at) VALUES (:outlet, :reason, :until, :now)
                ON CONFLICT (outlet) DO UPDATE SET waiting_for = :reason, waiting_until = :until, reported_at = :now""")
                .bind("now", now)
                .bind("outlet", outlet)
                .bind("reason", wait == null ? null : wait.reason().toString())
                .bindByType("until", wait == null ? null : wait.until(), Instant.class)
                .execute());
    }

    /** Reads the columns {@code waiting_for} and {@code waiting_until}. */
    public static @Nullable OutletWait readReportedWait(ResultSet row) throws SQLException {
        WaitReason reason = Columns.waitReason(row);
        return reason == null ? null : new OutletWait(reason, Columns.optionalInstant(row, "waiting_until"));
    }

    /** Locks an outlet's row until the end of the handle's transaction. */
    static OutletFlow lock(Handle handle, String outlet) {
        return handle.select("""
                INSERT INTO cloakroom.outlet_flow (outlet) VALUES (?)
                ON CONFLICT (outlet) DO UPDATE SET outlet = excluded.outlet RETURNING *""", outlet).map((row, context) -> flow(row)).one();
    }

    private static OutletFlow flow(ResultSet row) throws SQLException {
        String outage = row.getString("outage");
        return new OutletFlow(
                Columns.optionalInstant(row, "retry_after"),
                outage == null ? null : Json.read(outage, Outage.class),
                Columns.optionalInstant(row, "bytes_until"));
    }
}
