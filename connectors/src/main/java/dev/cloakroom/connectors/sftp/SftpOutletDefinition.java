package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.util.Optional;

/**
 * The settings of an outlet that delivers to an SFTP server.
 *
 * @param tempFile whether a file is written under a temporary name, and renamed when it is complete
 * @param maxIdleTime the setting {@code idleTimeout}
 */
public record SftpOutletDefinition(
        SshLogin login, FileNameTemplate fileName, IfExists ifExists, boolean tempFile, Duration maxIdleTime)
        implements OutletDefinition {
    @Override
    public Outlet open(OutletContext context) {
        return new SftpOutlet(this, context.node() + "." + context.name(), context.deliveredFiles(), context.clock());
    }

    /** Returns empty, because the outlet applies {@code maxIdleTime} itself. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }
}
