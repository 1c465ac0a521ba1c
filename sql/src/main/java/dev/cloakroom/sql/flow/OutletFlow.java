package dev.cloakroom.sql.flow;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of an outlet's flow control, which all nodes share.
 *
 * @param retryAfter the end of the delay that it has requested, which may have passed
 * @param bytesUntil when the reserved bytes will have been sent, at the outlet's rate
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
