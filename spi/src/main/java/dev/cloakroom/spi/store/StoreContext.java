package dev.cloakroom.spi.store;

import dev.cloakroom.spi.PluginContext;
import java.io.IOException;
import java.nio.file.Path;
import javax.sql.DataSource;

/** What a node gives to one store. */
public interface StoreContext extends PluginContext {
    /** Opens a folder whose renames take part in transactions. */
    AtomicFolder folder(Path path);

    /** Connections to the node's database whose commits do not wait for the disk. */
    DataSource unsyncedConnections();

    /** Connections to the node's database in the thread's transaction. */
    DataSource transactionalConnections();

    /** A local folder for temporary files. */
    Path spoolFolder() throws IOException;
}
