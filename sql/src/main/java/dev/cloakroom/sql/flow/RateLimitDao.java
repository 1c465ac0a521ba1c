package dev.cloakroom.sql.flow;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Counts deliveries and bytes against outlets' rate limits, for all nodes together. Each method commits at once. */
public final class RateLimitDao {

    private final Jdbi direct;

    public RateLimitDao(Jdbi direct) {
        this.direct = direct;
    }

    /** Takes a permit for as many of the attempts as the limit allows, in their order. Returns how many have got one. */
    public int takePermits(String outlet, List<AttemptId> attempts, int limit, Instant expiry, Instant now) {
        return direct.inTransaction(handle -> {
            OutletFlowDao.lock(handle, outlet);
            handle.execute("DELETE FROM cloakroom.rate_permit WHERE outlet = ? AND expires_at <= ?", outlet, now);
            return handle.createUpdate("""
                    INSERT INTO cloakroom.rate_permit
                    SELECT :outlet, delivery, attempt, :expiry FROM unnest(:deliveries, :attempts) t (delivery, attempt)
                    LIMIT greatest(0, :limit - (SELECT count(*) FROM cloakroom.rate_permit WHERE outlet = :outlet))""")
                    .bind("outlet", outlet)
                    .bind("expiry", expiry)
                    .bind("limit", limit)
                    .bindArray(
                            "deliveries",
                            UUID.class,
                            attempts.stream().map(AttemptId::deliveryId).toList())
                    .bindArray(
                            "attempts",
                            Integer.class,
                            attempts.stream().map(AttemptId::attempt).toList())
                    .execute();
        });
    }

    /** Extends an attempt's permit. Returns false if it has expired. */
    public boolean renewPermit(String outlet, AttemptId attempt, Instant expiry, Instant now) {
        return direct.inTransaction(handle -> {
            OutletFlowDao.lock(handle, outlet);
            return 0
                    < handle.execute(
                            "UPDATE cloakroom.rate_permit SET expires_at = ? WHERE outlet = ? AND delivery = ? AND attempt = ? AND expires_at > ?",
                            expiry,
                            outlet,
                            attempt.deliveryId(),
                            attempt.attempt(),
                            now);
        });
    }

    /** Makes all of an outlet's permits expire no later than the given time. */
    public void shortenPermits(String outlet, Instant expiry) {
        direct.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.rate_permit SET expires_at = least(expires_at, ?) WHERE outlet = ?", expiry, outlet));
    }

    /**
     * Makes an attempt's permit expire no later than the given time. The commit does not wait for the disk, because losing it only
     * keeps the permit for longer.
     */
    public void shortenPermit(String outlet, AttemptId attempt, Instant expiry) {
        direct.useTransaction(handle -> {
            handle.execute("SET LOCAL synchronous_commit = off");
            handle.createUpdate("""
                    UPDATE cloakroom.rate_permit SET expires_at = :expiry
                    WHERE outlet = :outlet AND delivery = :deliveryId AND attempt = :attempt AND expires_at > :expiry""")
                    .bindMethods(attempt)
                    .bind("outlet", outlet)
                    .bind("expiry", expiry)
                    .execute();
        });
    }

    /** Reserves the time that some bytes take at the outlet's rate, and returns when that time begins. Unused time does not accumulate. */
    public Instant reserveBytes(String outlet, Duration cost, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                INSERT INTO cloakroom.outlet_flow AS f (outlet, bytes_until) VALUES (:outlet, :now + make_interval(secs => :seconds))
                ON CONFLICT (outlet) DO UPDATE SET bytes_until = greatest(f.bytes_until, :now) + make_interval(secs => :seconds)
                RETURNING bytes_until - make_interval(secs => :seconds) AS start""")
                .bind("outlet", outlet)
                .bind("now", now)
                .bind("seconds", cost.toNanos() / 1e9)
                .map((row, context) -> Columns.instant(row, "start"))
                .one());
    }
}
