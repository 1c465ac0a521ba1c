package dev.cloakroom.spi.outlet;

import dev.cloakroom.spi.PluginContext;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.io.SpoolFile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What a node gives to one outlet. Most outlets need none of these methods. */
public interface OutletContext extends PluginContext {
    /** Opens a folder in which files appear with the commit. Call it in {@link OutletDefinition#open}. */
    DestinationFolder folder(Path path);

    /**
     * Opens a PostgreSQL database in which rows appear with the commit. Call it in {@link OutletDefinition#open}.
     *
     * @param login null for the node's own database
     */
    XaDatabase database(@Nullable DatabaseLogin login);

    /** The records of which message was written under which file name. */
    DeliveredFiles deliveredFiles();

    CleanupRecords cleanupRecords();

    /** A private folder on the node's disk, for {@link SpoolFile}s. */
    Path spoolFolder() throws IOException;
}
