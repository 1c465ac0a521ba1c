package dev.cloakroom.routes.flow;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.flow.Outage;
import dev.cloakroom.sql.flow.OutletFlow;
import dev.cloakroom.sql.flow.OutletFlowDao;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which due attempts may start, and learns from their results. Every attempt passes it, so the limits hold however its
 * placeholder came to be published.
 */
public final class FlowController {
    private static final Logger LOG = LoggerFactory.getLogger(FlowController.class);

    private final OutletFlowDao flows;
    private final CircuitBreaker breaker;
    private final RateLimiter limiter;
    private final WaitingDispatcher dispatcher;
    private final Clock clock;

    public FlowController(Catalog catalog, RateLimiter limiter, WaitingDispatcher dispatcher, Clock clock) {
        this.flows = catalog.outletFlows();
        this.breaker = new CircuitBreaker(catalog, clock);
        this.limiter = limiter;
        this.dispatcher = dispatcher;
        this.clock = clock;
    }

    /**
     * The attempts that start now, and those that must wait.
     *
     * @param hasOutage whether the outlet has failed since its last success
     */
    public record Admission(List<Attempt> admitted, List<Attempt> waiting, boolean hasOutage) {}

    /** Call it when an outlet is opened, because its new settings may have fixed an outage or raised its rate. */
    public void onOpened(String outlet, OutletPolicy policy) {
        flows.probeNow(outlet, clock.instant());
        Optional.ofNullable(policy.flow().deliveries()).ifPresent(rate -> limiter.adoptRate(outlet, rate));
    }

    /** Whether no attempt of the outlet could start now, whatever its rate allows. */
    public boolean holdsBack(String outlet, OutletPolicy policy) {
        OutletFlow flow = flows.find(outlet);
        Instant now = clock.instant();
        return OutletWaits.find(policy.flow(), flow, now).isPresent()
                || flow.down().filter(outage -> !outage.needsProbe(now)).isPresent();
    }

    /** Admits at most {@code limit} of one outlet's attempts. The caller reports their results. */
    public Admission admit(List<Attempt> due, OutletPolicy policy, int limit) {
        if (due.isEmpty()) {
            return new Admission(due, due, false);
        }
        OutletFlow flow = flows.find(due.get(0).outlet());
        List<Attempt> allowed =
                OutletWaits.find(policy.flow(), flow, clock.instant()).isPresent()
                        ? List.of()
                        : flow.down().map(outage -> duringOutage(due, outage, policy.retry())).orElse(due).stream()
                                .limit(limit)
                                .toList();
        Rate rate = policy.flow().deliveries();
        List<Attempt> admitted = rate == null || allowed.isEmpty() ? allowed : limiter.takePermits(allowed, rate);
        if (admitted.isEmpty() && !allowed.isEmpty() && flow.down().isPresent()) {
            breaker.releaseProbe(allowed.get(0));
        }
        return new Admission(
                admitted,
                due.stream().filter(attempt -> !admitted.contains(attempt)).toList(),
                flow.outage() != null);
    }

    /** Records how an attempt has ended. It never throws, because the destination may already have the payload. */
    public void recordResult(
            Attempt attempt, @Nullable DeliveryException failure, OutletPolicy policy, Admission admission) {
        try {
            if (failure != null) {
                recordRetryAfter(attempt.outlet(), failure, policy.retry());
                breaker.recordFailure(attempt, failure, policy.retry(), admission.hasOutage());
            } else if (admission.hasOutage()) {
                breaker.recordSuccess(attempt.outlet());
            }
        } catch (JdbiException e) {
            LOG.debug("The circuit breaker has missed a result", e);
        }
        Optional.ofNullable(policy.flow().deliveries()).ifPresent(rate -> limiter.onAttemptEnded(attempt, rate));
        if (failure != null || admission.hasOutage() || policy.flow().hasRate()) {
            dispatcher.wake();
        }
    }

    /** A delivery whose run of attempts should have ended does not wait for the breaker, so that it ends as its retry settings say. */
    private List<Attempt> duringOutage(List<Attempt> due, Outage outage, RetryPolicy retry) {
        Instant now = clock.instant();
        Instant overdueBefore = now.minus(retry.runLength());
        List<Attempt> exempt = due.stream()
                .filter(attempt -> CircuitBreaker.maySucceed(attempt, outage)
                        || !requireNonNullElse(attempt.failingSince(), now).isAfter(overdueBefore))
                .toList();
        if (!exempt.isEmpty()) {
            return exempt;
        }
        Attempt candidate = due.stream()
                .filter(attempt -> attempt.id().deliveryId().equals(outage.probe()))
                .findFirst()
                .orElse(due.get(0));
        return breaker.claimProbe(candidate, outage) ? List.of(candidate) : List.of();
    }

    /** With another HTTP status than these two, the delay is about one request. */
    private void recordRetryAfter(String outlet, DeliveryException failure, RetryPolicy retry) {
        String code = failure.error().code();
        if (!failure.retryAfter().isZero()
                && (code.equals("http-429") || code.equals("http-503") || !code.startsWith("http-"))) {
            flows.delayUntil(
                    outlet, clock.instant().plus(Collections.min(List.of(failure.retryAfter(), retry.maxDelay()))));
        }
    }
}
