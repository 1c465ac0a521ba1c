package dev.cloakroom.routes.flow;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.WaitingStateMachine;
import dev.cloakroom.sql.flow.Outage;
import dev.cloakroom.sql.flow.OutletFlowDao;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices from an outlet's results that its destination is down, and that it is back. While the breaker is open, one delivery at a time
 * probes the destination. All nodes share its state.
 */
final class CircuitBreaker {
    private static final Logger LOG = LoggerFactory.getLogger(CircuitBreaker.class);
    private static final Duration MAX_PROBE_INTERVAL = Duration.ofSeconds(30);

    /** After this long, another delivery may probe. The first may be a long transfer. */
    private static final Duration PROBE_LEASE = Duration.ofMinutes(2);

    private static final int MAX_REMEMBERED_DELIVERIES = 5;

    /** Failures that are this far apart are not the same short incident. */
    private static final Duration LONG_OUTAGE = Duration.ofMinutes(1);

    private final OutletFlowDao flows;
    private final WaitingStateMachine waiting;
    private final Clock clock;

    CircuitBreaker(Catalog catalog, Clock clock) {
        this.flows = catalog.outletFlows();
        this.waiting = catalog.waitingStates();
        this.clock = clock;
    }

    /** The kinds of failure that count towards an outage. */
    private enum FailureKind {
        /** No message can cause it. */
        UNREACHABLE,
        /** A message rarely causes it. */
        UNAVAILABLE,
        /** A message may cause it. A delivery that had failed before the last success is known to be bad, and does not count. */
        UNCLEAR;

        static FailureKind of(String code) {
            return switch (code) {
                case "unreachable", "folder-missing", "token-refused", "table-missing", "table-unfit" -> UNREACHABLE;
                case "http-429", "http-502", "http-503", "http-504" -> UNAVAILABLE;
                default -> UNCLEAR;
            };
        }
    }

    /** Whether the only delivery that has failed may have caused that itself, and this is another one. It then need not wait. */
    static boolean maySucceed(Attempt attempt, Outage outage) {
        return outage.deliveries().size() == 1
                && !outage.deliveries().contains(attempt.id().deliveryId())
                && FailureKind.of(outage.error().code()) != FailureKind.UNREACHABLE;
    }

    /** Makes the attempt the probe, if one is due. A probe whose node has crashed stays the probe. */
    boolean claimProbe(Attempt attempt, Outage seen) {
        UUID delivery = attempt.id().deliveryId();
        Instant now = clock.instant();
        if (!seen.needsProbe(now)) {
            return delivery.equals(seen.probe());
        }
        return flows.changeOutage(
                        attempt.outlet(),
                        current -> current.map(outage ->
                                outage.needsProbe(now) ? outage.withProbe(delivery, now.plus(PROBE_LEASE)) : outage))
                .filter(outage -> outage.opensBreaker() && !delivery.equals(outage.probe()))
                .isEmpty();
    }

    /** Lets another delivery probe at once, if this one was the probe. */
    void releaseProbe(Attempt attempt) {
        flows.changeOutage(
                attempt.outlet(),
                current -> current.map(
                        outage -> isProbe(attempt, outage) ? outage.withProbe(null, clock.instant()) : outage));
    }

    /** Closes the breaker. If it was open, the deliveries that failed during the outage do not wait for the end of their backoff. */
    void recordSuccess(String outlet) {
        flows.find(outlet).down().ifPresent(outage -> {
            // A crash after this leaves the breaker open, and the next probe closes it.
            waiting.cancelBackoff(outlet, outage.since(), clock.instant());
            LOG.info("The destination of outlet {} is back", outlet);
        });
        flows.changeOutage(outlet, current -> Optional.empty());
    }

    /** {@code hasOutage} says whether the outlet had failures on record when the attempt began. */
    void recordFailure(Attempt attempt, DeliveryException failure, RetryPolicy retry, boolean hasOutage) {
        DeliveryError error = failure.error();
        if (provesDestinationIsUp(failure)) {
            if (hasOutage) {
                recordSuccess(attempt.outlet());
            }
        } else if (error.category() == DeliveryError.Category.TRANSIENT && !failure.isLocal()) {
            flows.changeOutage(
                    attempt.outlet(),
                    current -> Optional.of(add(
                            current.filter(outage -> continues(outage, error))
                                    .orElse(new Outage(
                                            attempt.startedAt(),
                                            attempt.startedAt(),
                                            0,
                                            List.of(),
                                            error,
                                            null,
                                            0,
                                            null)),
                            attempt,
                            error,
                            retry)));
        } else if (hasOutage) {
            releaseProbe(attempt);
        }
    }

    /** Old failures of another kind say nothing about this one. */
    private boolean continues(Outage outage, DeliveryError error) {
        return outage.opensBreaker()
                || !isLong(outage)
                || FailureKind.of(outage.error().code()) == FailureKind.of(error.code());
    }

    private boolean isLong(Outage outage) {
        return !outage.since().plus(LONG_OUTAGE).isAfter(clock.instant());
    }

    private boolean showsDestinationIsDown(Outage outage) {
        int deliveries = outage.deliveries().size();
        return switch (FailureKind.of(outage.error().code())) {
            case UNREACHABLE -> outage.failures() >= 3;
            case UNAVAILABLE -> outage.failures() >= 5 && (deliveries > 1 || isLong(outage));
            case UNCLEAR -> deliveries == MAX_REMEMBERED_DELIVERIES || (deliveries > 1 && outage.failures() >= 10);
        };
    }

    private Outage add(Outage outage, Attempt attempt, DeliveryError error, RetryPolicy retry) {
        Set<UUID> deliveries = new LinkedHashSet<>(outage.deliveries());
        if (deliveries.size() < MAX_REMEMBERED_DELIVERIES
                && (FailureKind.of(error.code()) != FailureKind.UNCLEAR || attempt.failures() == 0)) {
            deliveries.add(attempt.id().deliveryId());
        }
        Outage next = new Outage(
                outage.since(),
                outage.probingSince(),
                outage.failures() + 1,
                List.copyOf(deliveries),
                error,
                outage.probeAt(),
                outage.probes(),
                outage.probe());
        boolean opens = !outage.opensBreaker() && showsDestinationIsDown(next);
        if (opens) {
            LOG.warn(
                    "The destination of outlet {} is down. One delivery at a time probes it, and the others wait",
                    attempt.outlet());
        }
        return opens || isProbe(attempt, outage)
                ? next.withProbe(
                        null,
                        clock.instant()
                                .plus(Collections.min(List.of(retry.backoff(outage.probes()), MAX_PROBE_INTERVAL))))
                : next;
    }

    private static boolean isProbe(Attempt attempt, Outage outage) {
        return attempt.id().deliveryId().equals(outage.probe());
    }

    /** A destination that refuses one message, or asks the node to slow down, is running. */
    private static boolean provesDestinationIsUp(DeliveryException failure) {
        String code = failure.error().code();
        return code.equals("file-exists")
                || (failure.error().category() == DeliveryError.Category.PERMANENT
                        ? code.startsWith("http-")
                        : code.equals("http-429") && !failure.retryAfter().isZero());
    }
}
