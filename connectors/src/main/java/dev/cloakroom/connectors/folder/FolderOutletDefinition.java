package dev.cloakroom.connectors.folder;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The settings of an outlet that delivers to a folder.
 *
 * @param handover whether the last delivery of a payload may link to the staged file instead of copying it
 */
public record FolderOutletDefinition(Path path, FileNameTemplate fileName, IfExists ifExists, boolean handover)
        implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        return new FolderOutlet(this, context.folder(path), context.deliveredFiles());
    }

    /** Returns empty, because the outlet uses the transaction. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }
}
