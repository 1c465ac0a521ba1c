package dev.cloakroom.engine.store;

import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.spi.store.AtomicFolder;
import dev.cloakroom.spi.store.StoreContext;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.nio.file.Path;
import javax.sql.DataSource;

/** The context of one store. */
final class NodeStoreContext extends BasicPluginContext implements StoreContext {
    private final StoreRegistry.Resources resources;
    private final TimeLimiter limiter;

    NodeStoreContext(String store, Environment environment, StoreRegistry.Resources resources, TimeLimiter limiter) {
        super(store, environment);
        this.resources = resources;
        this.limiter = limiter;
    }

    @Override
    public AtomicFolder folder(Path path) {
        TransactionalFolder folder = new TransactionalFolder(path, resources.coordinator());
        every(
                StoreRegistry.CHECK_INTERVAL,
                "abandoned files in store " + name(),
                () -> limiter.run(folder::deleteAbandonedFiles));
        return folder;
    }

    @Override
    public DataSource unsyncedConnections() {
        return resources.unsynced();
    }

    @Override
    public DataSource transactionalConnections() {
        return resources.enlisted();
    }

    @Override
    public Path spoolFolder() throws IOException {
        return DataFolderDisk.spoolFolder(resources.dataFolder());
    }
}
