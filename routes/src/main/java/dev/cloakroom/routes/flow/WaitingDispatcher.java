package dev.cloakroom.routes.flow;

import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.WaitingStateMachine;
import dev.cloakroom.sql.flow.Outage;
import dev.cloakroom.sql.flow.OutletFlowDao;
import dev.cloakroom.sql.flow.OutletWait;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the placeholders of waiting deliveries when their outlets can take them, a limited number at a time. Every node runs it, so
 * the loss of one delays nothing. If two nodes release too many, the {@link FlowController} makes the surplus wait again.
 */
public final class WaitingDispatcher {
    private static final int MAX_RELEASED = 500;
    private static final int KEYS_PER_RUN = 1_000;

    /** The longest pause. It bounds how late this node notices what another has changed. */
    private static final Duration IDLE_PAUSE = Duration.ofMillis(500);

    private static final Duration BUSY_PAUSE = Duration.ofMillis(50);

    /** An outage is forgotten when nothing has been left to probe it for this long. */
    private static final Duration IDLE_OUTAGE_EXPIRY = Duration.ofMinutes(10);

    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final OutletFlowDao flows;
    private final WaitingStateMachine waiting;
    private final Supplier<OutletPolicies> policies;
    private final Publisher publisher;
    private final Clock clock;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile Duration pause = IDLE_PAUSE;

    public WaitingDispatcher(
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            Publisher publisher,
            Clock clock) {
        this.coordinator = coordinator;
        this.catalog = catalog;
        this.flows = catalog.outletFlows();
        this.waiting = catalog.waitingStates();
        this.policies = policies;
        this.publisher = publisher;
        this.clock = clock;
    }

    /** Makes the next run start as soon as the current transaction has committed. */
    public void wakeAfterCommit() {
        coordinator.transactionLocal(this, Boolean.class, () -> {
            coordinator.afterCommit(this::wake);
            return true;
        });
    }

    void wake() {
        wakeUps.release();
    }

    /** Waits until there may be something to release. */
    public void awaitWork() throws InterruptedException {
        if (wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS)) {
            wakeUps.drainPermits();
        }
    }

    /** Unblocks the keys that have become free, and releases what each outlet can take now. */
    public synchronized void dispatch() {
        pause = IDLE_PAUSE;
        try {
            if (flows.hasKeysToCheck() && waiting.unblockKeys(KEYS_PER_RUN, clock.instant())) {
                wake();
            }
        } finally {
            dispatchToOutlets(policies.get());
        }
    }

    /** An outlet that fails does not stop the others. */
    private void dispatchToOutlets(OutletPolicies outlets) {
        RuntimeException failure = null;
        for (OutletFlowDao.Snapshot outlet : flows.snapshots(outlets.names(), MAX_RELEASED, clock.instant())) {
            try {
                expireIdleOutage(outlet, clock.instant());
                OutletWait wait =
                        roundUp(dispatch(outlet, outlets.of(outlet.outlet()).orElseThrow(), clock.instant()));
                if (!Objects.equals(wait, outlet.reportedWait())) {
                    flows.setReportedWait(outlet.outlet(), wait, clock.instant());
                }
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void expireIdleOutage(OutletFlowDao.Snapshot outlet, Instant now) {
        if (outlet.flow()
                        .down()
                        .filter(outage -> outage.needsProbe(now.minus(IDLE_OUTAGE_EXPIRY)))
                        .isPresent()
                && catalog.alertFacts().oldestPending(outlet.outlet()).isEmpty()) {
            flows.changeOutage(outlet.outlet(), current -> Optional.empty());
        }
    }

    /** Returns what the outlet's remaining deliveries wait for. */
    private @Nullable OutletWait dispatch(OutletFlowDao.Snapshot outlet, OutletPolicy policy, Instant now) {
        OutletWait timed = OutletWaits.find(policy.flow(), outlet.flow(), now).orElse(null);
        if (timed != null) {
            runAgainAt(timed.until(), now);
            return timed;
        }
        int capacity = outlet.isPaused() ? 0 : capacity(outlet, policy);
        Outage outage = outlet.flow().down().orElse(null);
        if (outage != null) {
            if (outlet.reportedWait() != null && outlet.reportedWait().reason() == WaitReason.WINDOW) {
                flows.probeNow(outlet.outlet(), now);
                wake();
            } else if (capacity > 0) {
                dispatchDuringOutage(outlet, outage, policy.retry(), capacity, now);
            }
            return new OutletWait(
                    WaitReason.OUTLET, outage.probe() == null && !outage.needsProbe(now) ? outage.probeAt() : null);
        }
        if (!outlet.hasWaiting() || outlet.isPaused()) {
            return null;
        }
        if (capacity > 0) {
            release(() -> waiting.release(outlet.outlet(), WaitingStateMachine.Order.OLDEST, capacity, now));
        }
        boolean awaitsPermit = policy.flow().deliveries() != null && capacity <= 0 && outlet.nextPermitAt() != null;
        runAgainAt(awaitsPermit ? outlet.nextPermitAt() : now.plus(BUSY_PAUSE), now);
        return policy.flow().hasRate()
                ? new OutletWait(WaitReason.RATE, awaitsPermit ? outlet.nextPermitAt() : null)
                : null;
    }

    private void dispatchDuringOutage(
            OutletFlowDao.Snapshot snapshot, Outage outage, RetryPolicy retry, int capacity, Instant now) {
        String outlet = snapshot.outlet();
        Instant overdueBefore = now.minus(retry.runLength());
        if (snapshot.hasWaiting() && waiting.anyOverdue(outlet, outage.probingSince(), overdueBefore)) {
            release(() -> waiting.releaseOverdue(outlet, outage.probingSince(), overdueBefore, capacity, now));
        } else if (!outage.needsProbe(now)) {
            runAgainAt(outage.probeAt(), now);
        } else if (snapshot.hasWaiting()
                || (!retry.limitsAttempts() && waiting.cancelOneBackoff(outlet, outage.since(), now))) {
            // Every other probe is a new message, in case the old ones fail for reasons of their own.
            release(() -> {
                List<WaitingStateMachine.Released> untried = outage.probes() % 2 == 0
                        ? List.of()
                        : waiting.release(outlet, WaitingStateMachine.Order.NEWEST_UNTRIED, 1, now);
                return untried.isEmpty() ? waiting.release(outlet, WaitingStateMachine.Order.OLDEST, 1, now) : untried;
            });
        }
    }

    /** Returns how many more deliveries may be released. A placeholder that the broker has lost soon stops counting against the rate. */
    private static int capacity(OutletFlowDao.Snapshot outlet, OutletPolicy policy) {
        int room = MAX_RELEASED - outlet.released();
        Rate rate = policy.flow().deliveries();
        if (rate != null) {
            return Math.min(room, RateLimiter.permitsOf(rate) - outlet.permits() - outlet.justReleased());
        }
        // Releasing in larger groups takes fewer transactions.
        return room >= MAX_RELEASED / 2 ? room : 0;
    }

    private void release(Supplier<List<WaitingStateMachine.Released>> choice) {
        coordinator.run(() -> publisher.publish(choice.get().stream()
                .map(released -> BrokerMessage.unscheduled(released.dispatch()).batchableIfSmall(released.size()))
                .toList()));
    }

    private void runAgainAt(@Nullable Instant time, Instant now) {
        if (time != null) {
            pause = Collections.min(List.of(pause, Duration.between(now, time).plusMillis(1)));
        }
    }

    /** Users see whole seconds, so that the stored wait changes at most once a second. */
    private static @Nullable OutletWait roundUp(@Nullable OutletWait wait) {
        Instant until = wait == null ? null : wait.until();
        return wait == null || until == null
                ? wait
                : new OutletWait(wait.reason(), until.plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS));
    }
}
