package dev.cloakroom.connectors.camel.outlet;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.util.Optional;

/**
 * The settings of an outlet that delivers to a Camel producer.
 *
 * @param uri from {@link CamelUri#forProducer}
 * @param maxIdleTime the setting {@code idleTimeout}
 * @param sendsPlaceholders whether the body is a placeholder, and not the payload
 */
public record CamelOutletDefinition(CamelUri uri, Duration maxIdleTime, boolean sendsPlaceholders)
        implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        return new CamelOutlet(uri, maxIdleTime, sendsPlaceholders);
    }

    /** Returns empty, because the outlet applies {@code maxIdleTime} itself. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }

    @Override
    public boolean awaitsAck() {
        return sendsPlaceholders;
    }
}
