package dev.cloakroom.routes.flow;

import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Window;
import dev.cloakroom.sql.flow.OutletFlow;
import dev.cloakroom.sql.flow.OutletWait;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the waits that hold back all of an outlet's deliveries until a known time. */
final class OutletWaits {
    /** No transfer starts while the running ones have reserved their bytes further ahead than this. */
    private static final Duration MAX_BYTES_AHEAD = Duration.ofMillis(500);

    private OutletWaits() {}

    static Optional<OutletWait> find(FlowPolicy policy, OutletFlow flow, Instant now) {
        Window window = policy.window();
        if (window != null && !window.isOpen(now)) {
            return Optional.of(new OutletWait(WaitReason.WINDOW, window.nextOpening(now)));
        }
        Instant bytesUntil = policy.bytes() == null ? null : flow.bytesUntil();
        return Stream.concat(
                        Stream.ofNullable(flow.retryAfter()),
                        Stream.ofNullable(bytesUntil).map(time -> time.minus(MAX_BYTES_AHEAD)))
                .filter(now::isBefore)
                .max(Instant::compareTo)
                .map(until -> new OutletWait(flow.down().isPresent() ? WaitReason.OUTLET : WaitReason.RATE, until));
    }
}
