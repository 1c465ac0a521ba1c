package dev.cloakroom.staging;

import dev.cloakroom.contracts.TestPluginContext;
import dev.cloakroom.spi.store.AtomicFolder;
import dev.cloakroom.spi.store.StoreContext;
import dev.cloakroom.staging.folder.TransactionalFolder;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** Gives a store the shared database and coordinator. */
final class TestStoreContext extends TestPluginContext implements StoreContext, AutoCloseable {
    private final List<TransactionalFolder> folders = new ArrayList<>();
    private final Path spoolFolder;

    /** For a store that spools nothing. */
    TestStoreContext() {
        this(Path.of("unused"));
    }

    TestStoreContext(Path spoolFolder) {
        super("store", Clock.systemUTC());
        this.spoolFolder = spoolFolder;
    }

    @Override
    public AtomicFolder folder(Path path) {
        TransactionalFolder folder = new TransactionalFolder(path, XaFixture.SHARED.coordinator);
        folders.add(folder);
        return folder;
    }

    @Override
    public DataSource unsyncedConnections() {
        return XaFixture.SHARED.unsynced;
    }

    @Override
    public DataSource transactionalConnections() {
        return XaFixture.SHARED.enlisted;
    }

    @Override
    public Path spoolFolder() {
        return spoolFolder;
    }

    @Override
    public void close() {
        folders.forEach(TransactionalFolder::close);
    }
}
