package dev.cloakroom.spi.outlet;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The checked settings of one outlet. */
@FunctionalInterface
public interface OutletDefinition {
    Duration DEFAULT_IDLE_TIMEOUT = Duration.ofSeconds(60);

    /** A {@link #consumerQueue} whose name starts with this is consumed only over HTTP, and needs no broker port. */
    String HTTP_QUEUE_PREFIX = "cloakroom.http.";

    /**
     * Creates the outlet, at the start and after each change of its settings. It must not connect, because the
     * destination may be down. If it throws, the outlet's attempts fail, and each one calls it again. Operators see
     * the message of an {@link IOException}, so it must hold no secret.
     */
    Outlet open(OutletContext context) throws IOException;

    /**
     * How long {@link Outlet#send} may run without reading from the payload or returning. The node runs it on a worker
     * thread, and fails the attempt after this time. It also fails an attempt that reports a write without having read
     * the whole payload.
     *
     * <p>Return empty if the outlet has timeouts of its own, or uses the transaction. The node then calls it on the
     * transaction's thread.
     */
    default Optional<Duration> idleTimeout() {
        return Optional.of(DEFAULT_IDLE_TIMEOUT);
    }

    /** When the certificate expires with which the outlet logs in, if it has one. The node raises an alert before then. */
    default Optional<Instant> certificateExpiry() {
        return Optional.empty();
    }

    /** Whether the outlet sends placeholders, so that a consumer's ACK or NACK ends each attempt. */
    default boolean awaitsAck() {
        return false;
    }

    /** The queue on the node's broker that the consumers of the outlet with this name read. The node creates it. */
    default Optional<String> consumerQueue(String outlet) {
        return Optional.empty();
    }
}
