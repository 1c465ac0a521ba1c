package dev.cloakroom.engine.outlet;

import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.outlet.CleanupRecords;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DestinationFolder;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.XaDatabase;
import dev.cloakroom.staging.folder.OutletFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The context of one open outlet. It owns the folders and databases that the outlet has opened. */
final class NodeOutletContext extends BasicPluginContext implements OutletContext {
    private static final Duration FOLDER_CHECK_INTERVAL = Duration.ofSeconds(2);

    private final OutletResources resources;
    private final ShutdownStack opened = new ShutdownStack();

    NodeOutletContext(String outlet, Environment environment, OutletResources resources) {
        super(outlet, environment);
        this.resources = resources;
    }

    /** An unusable folder fails only this outlet's deliveries. */
    @Override
    public DestinationFolder folder(Path path) {
        OutletFolder folder = opened.add(resources.folder(name(), path));
        OutletFolderMonitor monitor = new OutletFolderMonitor(name(), folder, warnings());
        monitor.firstCheck();
        every(FOLDER_CHECK_INTERVAL, "the folder of outlet " + name(), monitor::check);
        return folder;
    }

    @Override
    public XaDatabase database(@Nullable DatabaseLogin login) {
        return resources.databases().open(name(), login, opened);
    }

    @Override
    public DeliveredFiles deliveredFiles() {
        return resources.deliveredFiles();
    }

    @Override
    public CleanupRecords cleanupRecords() {
        return resources.cleanupRecords().ofOutlet(name());
    }

    @Override
    public Path spoolFolder() throws IOException {
        return DataFolderDisk.spoolFolder(resources.dataFolder());
    }

    /** Ends the tasks, closes the outlet, and then closes what the outlet has opened. */
    void closeWith(Outlet outlet) {
        opened.add(outlet);
        close();
    }

    @Override
    public void close() {
        super.close();
        opened.close();
    }
}
