package dev.cloakroom.routes.flow;

import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.WaitingStateMachine;
import dev.cloakroom.sql.flow.RateLimitDao;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enforces outlets' rate limits for all nodes together.
 *
 * <p>An outlet has as many permits as it may start deliveries together. An attempt takes one, and keeps it until the rate's interval has passed since the destination saw its request. So the destination never sees more, however long the requests are delayed on the way.
 */
public final class RateLimiter {
    private static final Logger LOG = LoggerFactory.getLogger(RateLimiter.class);

    /** How long an attempt has to reach its destination. The permit of a node that has crashed is lost for this long. */
    private static final Duration LEASE = Duration.ofSeconds(30);

    /** The time allowed for bytes that the outlet has read to reach the destination. */
    private static final Duration TRANSIT_TIME = Duration.ofMillis(250);

    private static final Duration PERMIT_POLL_INTERVAL = Duration.ofMillis(50);

    private final RateLimitDao limits;
    private final WaitingStateMachine waiting;
    private final Clock clock;

    public RateLimiter(Catalog catalog, Clock clock) {
        this.limits = catalog.rateLimits();
        this.waiting = catalog.waitingStates();
        this.clock = clock;
    }

    /** Returns an outlet that reports when its requests have been sent, and reads no faster than its limit on bytes. */
    public Outlet limit(Outlet outlet, OutletPolicy policy) {
        return policy.flow().hasRate() ? new RateLimitedOutlet(outlet, policy, this) : outlet;
    }

    /** Shortens the permits that were taken under a stricter limit. */
    void adoptRate(String outlet, Rate rate) {
        limits.shortenPermits(outlet, expiry(rate, LEASE));
    }

    /** Returns the first of the attempts, as many as have got a permit. */
    List<Attempt> takePermits(List<Attempt> attempts, Rate rate) {
        int count = limits.takePermits(
                attempts.get(0).outlet(),
                attempts.stream().map(Attempt::id).toList(),
                permitsOf(rate),
                expiry(rate, LEASE),
                clock.instant());
        List<Attempt> permitted = attempts.subList(0, count);
        if (count > 0) {
            waiting.markStarted(
                    permitted.stream().map(attempt -> attempt.id().deliveryId()).toList());
        }
        return permitted;
    }

    /** Makes sure that the attempt still has its permit, if its steps have taken long. */
    void beforeRequest(Attempt attempt, Rate rate) throws InterruptedIOException {
        if (attempt.startedAt().plus(LEASE.dividedBy(10)).isBefore(clock.instant())
                && !limits.renewPermit(attempt.outlet(), attempt.id(), expiry(rate, LEASE), clock.instant())) {
            while (takePermits(List.of(attempt), rate).isEmpty()) {
                sleep(PERMIT_POLL_INTERVAL);
            }
        }
    }

    void onRequestSent(Attempt attempt, Rate rate) {
        shortenPermit(attempt, expiry(rate, TRANSIT_TIME));
    }

    void onAttemptEnded(Attempt attempt, Rate rate) {
        shortenPermit(attempt, expiry(rate, Duration.ZERO));
    }

    /** Waits until the outlet may send this many more bytes. */
    void awaitBytes(String outlet, Rate rate, long count) throws IOException {
        try {
            Instant start = limits.reserveBytes(outlet, rate.timeFor(count), clock.instant());
            sleep(Duration.between(clock.instant(), start));
        } catch (JdbiException e) {
            throw new IOException("The catalog cannot be reached to apply the rate limit", e);
        }
    }

    static int permitsOf(Rate rate) {
        return Math.toIntExact(rate.burst());
    }

    private Instant expiry(Rate rate, Duration untilRequestArrives) {
        return clock.instant().plus(untilRequestArrives).plus(rate.burstInterval());
    }

    private void shortenPermit(Attempt attempt, Instant expiry) {
        try {
            limits.shortenPermit(attempt.outlet(), attempt.id(), expiry);
        } catch (JdbiException e) {
            LOG.debug("A permit is kept until the end of its lease", e);
        }
    }

    private static void sleep(Duration time) throws InterruptedIOException {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The wait for the rate limit was interrupted");
        }
    }
}
