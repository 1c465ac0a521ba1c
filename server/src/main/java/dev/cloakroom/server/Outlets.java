package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Valves;
import dev.cloakroom.routes.outlet.CamelOutlet;
import dev.cloakroom.routes.outlet.FolderOutlet;
import dev.cloakroom.routes.outlet.HttpOutlet;
import dev.cloakroom.routes.outlet.Placeholders;
import dev.cloakroom.routes.outlet.QueueOutlet;
import dev.cloakroom.routes.outlet.SftpOutlet;
import dev.cloakroom.routes.outlet.table.TableOutlet;
import dev.cloakroom.routes.policy.Timeouts;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Origin;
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
final class Outlets implements AutoCloseable {
    /** Limits concurrent table loads into the catalog's database, so that connections remain for the catalog. */
    private static final Semaphore CATALOG_LOADS = new Semaphore(12, true);

    private final Foundation resources;
    private final Valves sendRoutes;
    private final Map<String, Origin> openedWith = new HashMap<>();
    private final Set<Parts> running = ConcurrentHashMap.newKeySet();
    private final SideDatabases databases;

    Outlets(Foundation resources, Valves sendRoutes) {
        this.resources = resources;
        this.sendRoutes = sendRoutes;
        this.databases =
                new SideDatabases(resources.database(), resources.services().coordinator());
    }

    /**
     * Applies the configuration. An outlet whose settings have changed is reopened, and the old instance finishes its
     * running attempts.
     *
     * @throws Exception if an outlet cannot be opened. It is thrown after all other outlets have been opened
     */
    void follow(Config config) throws Exception {
        openedWith.keySet().stream()
                .filter(name -> !config.outlets().containsKey(name))
                .forEach(sendRoutes::retire);
        openedWith.keySet().retainAll(config.outlets().keySet());
        Exception failure = null;
        for (Map.Entry<String, OutletSettings> settings : config.outlets().entrySet()) {
            String name = settings.getKey();
            Origin previous = openedWith.get(name);
            if (previous == null || !previous.hasSameOutlet(name, config.origin())) {
                try {
                    start(name, settings.getValue());
                    openedWith.put(name, config.origin());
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
        Parts shutdown = new Parts();
        running.add(shutdown);
        try {
            Outlet outlet = shutdown.add(open(name, settings, shutdown));
            shutdown.add(new Sweepers(resources.tasks())).every(Duration.ofSeconds(2), "outlet " + name, outlet::tend);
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

    private void stop(Parts outlet) {
        if (running.remove(outlet)) {
            outlet.close();
        }
    }

    private Outlet open(String name, OutletSettings settings, Parts shutdown) throws IOException {
        Destination destination = settings.destination();
        Timeouts timeouts = settings.policy().timeouts();
        Placeholders placeholders = timeouts == null
                ? null
                : new Placeholders(
                        resources.publicUrl(), timeouts, resources.services().clock());
        if (destination instanceof OutletSettings.Folder folder) {
            return new FolderOutlet(
                    resources
                            .places()
                            .outletFolder(
                                    name, folder.path(), resources.services().warnings(), resources.tasks(), shutdown),
                    folder.fileName(),
                    folder.ifExists(),
                    folder.handover(),
                    resources.room(),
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

    private Outlet table(String name, OutletSettings.Table settings, Parts shutdown) {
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
                : resources.room().forCopy(config.data(), 2 * size, OutputStream.nullOutputStream());
        CATALOG_LOADS.acquireUninterruptibly();
        return () -> {
            CATALOG_LOADS.release();
            disk.close();
        };
    }
}
