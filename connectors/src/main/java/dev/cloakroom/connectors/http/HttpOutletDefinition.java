package dev.cloakroom.connectors.http;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an outlet that sends HTTP requests. Its URL and its headers may hold secrets.
 *
 * @param maxIdleTime the setting {@code idleTimeout}
 */
public record HttpOutletDefinition(
        UrlTemplate url,
        String method,
        Map<String, FieldTemplate> headers,
        Duration maxIdleTime,
        ConnectionSettings connection,
        @Nullable OAuthSettings oauth2)
        implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        return new HttpOutlet(this, context.clock());
    }

    /** Returns empty, because the outlet applies {@code maxIdleTime} itself. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }

    @Override
    public Optional<Instant> certificateExpiry() {
        return Optional.ofNullable(connection.identity()).map(TlsCertificate::expiry);
    }

    @Override
    public String toString() {
        return method + " " + url;
    }
}
