package dev.cloakroom.sql.flow;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an outlet's destination has told the nodes.
 *
 * @param retryAfter the end of the delay that it has requested, which may have passed
 * @param bytesUntil when the bytes that have been allowed so far are paid for, at the outlet's rate
 */
public record OutletFlow(
        @Nullable Instant retryAfter,
        @Nullable Outage outage,
        @Nullable Instant bytesUntil) {

    public static final OutletFlow HEALTHY = new OutletFlow(null, null, null);

    /** Returns the outage if the circuit breaker is open. */
    public Optional<Outage> down() {
        return Optional.ofNullable(outage).filter(Outage::opensBreaker);
    }
}
