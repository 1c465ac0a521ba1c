package dev.cloakroom.connectors.queue;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an outlet that publishes placeholders to a queue on the node's broker.
 *
 * @param queue null for a queue that has the outlet's name
 * @param isHttpOnly whether the placeholders wait in an internal queue, from which only the HTTP API takes them
 */
public record QueueOutletDefinition(@Nullable String queue, boolean isHttpOnly) implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        return new QueueOutlet(consumerQueue(context.name()).orElseThrow());
    }

    /** Returns empty, because the outlet transfers no bytes. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }

    @Override
    public boolean awaitsAck() {
        return true;
    }

    @Override
    public Optional<String> consumerQueue(String outlet) {
        return Optional.of(isHttpOnly ? HTTP_QUEUE_PREFIX + outlet : requireNonNullElse(queue, outlet));
    }
}
