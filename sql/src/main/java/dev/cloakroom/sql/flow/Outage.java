package dev.cloakroom.sql.flow;

import dev.cloakroom.protocol.DeliveryError;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An outlet's failures since its last success, as far as its destination may have caused them. Its JSON is stored.
 *
 * @param since the time of the first one
 * @param probingSince since when deliveries have waited only for the destination, and not for a window or an operator
 * @param deliveries a few of the deliveries that have failed
 * @param error the latest one
 * @param probeAt null while the circuit breaker is closed. Otherwise, when the next delivery may test the destination
 * @param probes how many have tested it
 * @param probe the delivery that is testing it now
 */
public record Outage(
        Instant since,
        Instant probingSince,
        int failures,
        List<UUID> deliveries,
        DeliveryError error,
        @Nullable Instant probeAt,
        int probes,
        @Nullable UUID probe) {

    public boolean opensBreaker() {
        return probeAt != null;
    }

    /** Returns a copy whose next probe is due now. The time before that does not count as a wait for the destination. */
    public Outage restartProbing(Instant now) {
        return new Outage(since, now, failures, deliveries, error, now, probes, null);
    }

    public boolean needsProbe(Instant now) {
        return probeAt != null && !probeAt.isAfter(now);
    }

    /** Returns a copy in which the given delivery, or none, is the probe, and the next is due at the given time. */
    public Outage withProbe(@Nullable UUID delivery, Instant nextAt) {
        return new Outage(
                since,
                probingSince,
                failures,
                deliveries,
                error,
                nextAt,
                probes + (delivery == null ? 0 : 1),
                delivery);
    }
}
