package dev.cloakroom.connectors.table;

import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an outlet that loads delimited files into a PostgreSQL table.
 *
 * @param database null if the table is in the node's own database
 */
public record TableOutletDefinition(
        TableSettings settings, @Nullable DatabaseLogin database) implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        TableOutlet outlet = new TableOutlet(settings, context.database(database), context.clock());
        if (settings.retain() != null || settings.createWith() != null) {
            context.every(Duration.ofSeconds(2), "outlet " + context.name(), outlet::maintain);
        }
        return outlet;
    }

    /** Returns empty, because the outlet uses the transaction. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }
}
