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

/** Keeps the outlets open that the configuration has. None needs its destination for that, so one that is down stops no other. */
final class Outlets implements AutoCloseable {
    /** Loads into the catalog's database, which must keep connections for the catalog. */
    private static final Semaphore LOADS = new Semaphore(12, true);

    private final Foundation base;
    private final Valves valves;
    private final Map<String, Origin> origins = new HashMap<>();
    private final Set<Parts> running = ConcurrentHashMap.newKeySet();
    private final SideDatabases databases;

    Outlets(Foundation base, Valves valves) {
        this.base = base;
        this.valves = valves;
        this.databases = new SideDatabases(base.database(), base.services().coordinator());
    }

    /**
     * One whose settings have changed is opened anew, and its predecessor finishes what it has begun.
     *
     * @throws Exception the failure of an outlet that cannot be opened, after all the others have been
     */
    void follow(Config config) throws Exception {
        origins.keySet().stream()
                .filter(name -> !config.outlets().containsKey(name))
                .forEach(valves::retire);
        origins.keySet().retainAll(config.outlets().keySet());
        Exception failure = null;
        for (Map.Entry<String, OutletSettings> settings : config.outlets().entrySet()) {
            String name = settings.getKey();
            Origin earlier = origins.get(name);
            if (earlier == null || !earlier.hasSameOutlet(name, config.origin())) {
                try {
                    start(name, settings.getValue());
                    origins.put(name, config.origin());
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
        Parts own = new Parts();
        running.add(own);
        try {
            Outlet outlet = own.add(open(name, settings, own));
            own.add(new Sweepers(base.tasks())).every(Duration.ofSeconds(2), "outlet " + name, outlet::tend);
            valves.open(name, outlet, () -> TimeLimiter.closeInBackground(() -> stop(own)));
        } catch (Exception | Error e) {
            stop(own);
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

    private Outlet open(String name, OutletSettings settings, Parts own) throws IOException {
        Destination destination = settings.destination();
        Timeouts timeouts = settings.policy().timeouts();
        Placeholders placeholders = timeouts == null
                ? null
                : new Placeholders(base.publicUrl(), timeouts, base.services().clock());
        if (destination instanceof OutletSettings.Folder folder) {
            return new FolderOutlet(
                    base.places()
                            .outletFolder(name, folder.path(), base.services().warnings(), base.tasks(), own),
                    folder.fileName(),
                    folder.ifExists(),
                    folder.handover(),
                    base.room(),
                    base.services().catalog().deliveredFiles());
        }
        if (destination instanceof OutletSettings.Http http) {
            return new HttpOutlet(http.request());
        }
        if (destination instanceof OutletSettings.Sftp sftp) {
            return new SftpOutlet(
                    sftp.server(),
                    base.name() + "." + name,
                    base.services().catalog().deliveredFiles());
        }
        if (destination instanceof OutletSettings.Table table) {
            return table(name, table, own);
        }
        if (destination instanceof OutletSettings.Queue queue) {
            return new QueueOutlet(queue.name(), requireNonNull(placeholders));
        }
        OutletSettings.Producer producer = (OutletSettings.Producer) destination;
        return new CamelOutlet(producer.uri(), producer.idleTimeout(), placeholders);
    }

    private Outlet table(String name, OutletSettings.Table settings, Parts own) {
        Config.Login login = settings.database();
        return new TableOutlet(
                settings.load(),
                databases.open(name, login, own),
                login == null ? this::besideTheCatalog : size -> () -> {},
                base.services());
    }

    private Closeable besideTheCatalog(long size) throws IOException {
        // Rows and their indexes take about twice their text.
        Config config = base.settings().get();
        Closeable disk = config.database() != null
                ? () -> {}
                : base.room().forCopy(config.data(), 2 * size, OutputStream.nullOutputStream());
        LOADS.acquireUninterruptibly();
        return () -> {
            LOADS.release();
            disk.close();
        };
    }
}
