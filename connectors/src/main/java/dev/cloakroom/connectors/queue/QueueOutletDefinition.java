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
 */
public record QueueOutletDefinition(@Nullable String queue) implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        return new QueueOutlet(requireNonNullElse(queue, context.name()));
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
        return Optional.of(requireNonNullElse(queue, outlet));
    }
}
