package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.routes.SendRouteManager;
import dev.cloakroom.connectors.camel.outlet.CamelOutlet;
import dev.cloakroom.connectors.folder.FolderOutlet;
import dev.cloakroom.connectors.http.HttpOutlet;
import dev.cloakroom.routes.send.PlaceholderFactory;
import dev.cloakroom.connectors.queue.QueueOutlet;
import dev.cloakroom.connectors.sftp.SftpOutlet;
import dev.cloakroom.connectors.table.TableOutlet;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ConfigSnapshot;
import dev.cloakroom.server.config.OutletSettings;
import dev.cloakroom.server.config.OutletSettings.Destination;
import dev.cloakroom.xa.TimeLimiter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Opens and closes outlets to match the configuration. An outlet opens without connecting to its destination, so one
 * that is down blocks no other.
 */
final class OutletManager implements AutoCloseable {
    /** Limits concurrent table loads into the catalog's database, so that connections remain for the catalog. */
    private static final Semaphore CATALOG_LOADS = new Semaphore(12, true);

    private final NodeResources resources;
    private final SendRouteManager sendRoutes;
    private final Map<String, ConfigSnapshot> openedWith = new HashMap<>();
    private final Set<ShutdownStack> running = ConcurrentHashMap.newKeySet();
    private final TargetDatabaseRegistry databases;

    OutletManager(NodeResources resources, SendRouteManager sendRoutes) {
        this.resources = resources;
        this.sendRoutes = sendRoutes;
        this.databases = new TargetDatabaseRegistry(
                resources.database(), resources.services().coordinator());
    }

    /**
     * Applies the configuration. An outlet whose settings have changed is reopened, and the old instance finishes its
     * running attempts.
     *
     * @throws Exception if an outlet cannot be opened. It is thrown after all other outlets have been opened
     */
    void applyConfig(Config config) throws Exception {
        openedWith.keySet().stream()
                .filter(name -> !config.outlets().containsKey(name))
                .forEach(sendRoutes::retire);
        openedWith.keySet().retainAll(config.outlets().keySet());
        Exception failure = null;
        for (Map.Entry<String, OutletSettings> settings : config.outlets().entrySet()) {
            String name = settings.getKey();
            ConfigSnapshot previous = openedWith.get(name);
            if (previous == null || !previous.hasSameOutlet(name, config.snapshot())) {
                try {
                    start(name, settings.getValue());
                    openedWith.put(name, config.snapshot());
                } catch (Exception e) {
                    failure = e;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void start(String name, OutletSettings settings) throws Exception {
        ShutdownStack shutdown = new ShutdownStack();
        running.add(shutdown);
        try {
            Outlet outlet = shutdown.add(open(name, settings, shutdown));
            shutdown.add(new TaskScheduler(resources.tasks()))
                    .every(Duration.ofSeconds(2), "outlet " + name, outlet::maintain);
            sendRoutes.open(name, outlet, () -> TimeLimiter.closeInBackground(() -> stop(shutdown)));
        } catch (Exception | Error e) {
            stop(shutdown);
            throw e;
        }
    }

    @Override
    public void close() {
        running.forEach(this::stop);
    }

    private void stop(ShutdownStack outlet) {
        if (running.remove(outlet)) {
            outlet.close();
        }
    }

    private Outlet open(String name, OutletSettings settings, ShutdownStack shutdown) throws IOException {
        Destination destination = settings.destination();
        ConsumerTimeouts timeouts = settings.policy().timeouts();
        PlaceholderFactory placeholders = timeouts == null
                ? null
                : new PlaceholderFactory(
                        resources.publicUrl(), timeouts, resources.services().clock());
        if (destination instanceof OutletSettings.Folder folder) {
            return new FolderOutlet(
                    resources
                            .storeRegistry()
                            .openOutletFolder(
                                    name, folder.path(), resources.services().warnings(), resources.tasks(), shutdown),
                    folder.fileName(),
                    folder.ifExists(),
                    folder.handover(),
                    resources.quotaManager(),
                    resources.services().catalog().deliveredFiles());
        }
        if (destination instanceof OutletSettings.Http http) {
            return new HttpOutlet(http.request());
        }
        if (destination instanceof OutletSettings.Sftp sftp) {
            return new SftpOutlet(
                    sftp.server(),
                    resources.name() + "." + name,
                    resources.services().catalog().deliveredFiles());
        }
        if (destination instanceof OutletSettings.Table table) {
            return table(name, table, shutdown);
        }
        if (destination instanceof OutletSettings.Queue queue) {
            return new QueueOutlet(queue.name(), requireNonNull(placeholders));
        }
        OutletSettings.Producer producer = (OutletSettings.Producer) destination;
        return new CamelOutlet(producer.uri(), producer.idleTimeout(), placeholders);
    }

    private Outlet table(String name, OutletSettings.Table settings, ShutdownStack shutdown) {
        Config.Login login = settings.database();
        return new TableOutlet(
                settings.load(),
                databases.open(name, login, shutdown),
                login == null ? this::reserveCatalogLoad : size -> () -> {},
                resources.services());
    }

    private Closeable reserveCatalogLoad(long size) throws IOException {
        // Rows and their indexes need about twice the size of their text.
        Config config = resources.settings().get();
        Closeable disk = config.database() != null
                ? () -> {}
                : resources.quotaManager().reserveForCopy(config.data(), 2 * size, OutputStream.nullOutputStream());
        CATALOG_LOADS.acquireUninterruptibly();
        return () -> {
            CATALOG_LOADS.release();
            disk.close();
        };
    }
}
