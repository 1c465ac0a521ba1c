package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.outlet.CamelOutlet;
import dev.cloakroom.routes.outlet.FolderOutlet;
import dev.cloakroom.routes.outlet.HttpOutlet;
import dev.cloakroom.routes.outlet.Placeholders;
import dev.cloakroom.routes.outlet.QueueOutlet;
import dev.cloakroom.routes.outlet.SftpOutlet;
import dev.cloakroom.routes.outlet.table.TableOutlet;
import dev.cloakroom.routes.policy.Timeouts;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.OutletSettings;
import dev.cloakroom.server.config.OutletSettings.Destination;
import dev.cloakroom.staging.Room;
import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.Database;
import dev.cloakroom.xa.SideDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Opens outlets. None needs its destination for that, so one that is down keeps no other from starting.
 *
 * @param url under which consumers reach this node
 * @param database the catalog's
 * @param databaseHome a folder on its disk, if it is embedded
 */
record Outlets(
        String node,
        URI url,
        Places places,
        Room room,
        Database database,
        @Nullable Path databaseHome,
        Coordinator coordinator,
        Clock clock) {
    /** Loads into the catalog's database, which must keep connections for the catalog. */
    private static final Semaphore LOADS = new Semaphore(12, true);

    Outlet open(String name, OutletSettings settings) {
        Destination destination = settings.destination();
        Timeouts timeouts = settings.policy().timeouts();
        Placeholders placeholders = timeouts == null ? null : new Placeholders(url, timeouts, clock);
        if (destination instanceof OutletSettings.Folder folder) {
            return new FolderOutlet(
                    places.outletFolder(folder.path()), folder.fileName(), folder.ifExists(), folder.handover(), room);
        }
        if (destination instanceof OutletSettings.Http http) {
            return new HttpOutlet(http.request());
        }
        if (destination instanceof OutletSettings.Sftp sftp) {
            return new SftpOutlet(sftp.server(), node + "." + name);
        }
        if (destination instanceof OutletSettings.Table table) {
            return table(name, table);
        }
        if (destination instanceof OutletSettings.Queue queue) {
            return new QueueOutlet(queue.name(), requireNonNull(placeholders));
        }
        OutletSettings.Producer producer = (OutletSettings.Producer) destination;
        return new CamelOutlet(producer.uri(), producer.idleTimeout(), placeholders);
    }

    private Outlet table(String name, OutletSettings.Table settings) {
        Config.Login login = settings.database();
        return new TableOutlet(
                settings.load(),
                new SideDatabase(
                        name,
                        login == null ? database : new Database(login.url(), login.user(), login.password()),
                        coordinator),
                login == null ? this::besideTheCatalog : size -> () -> {},
                clock);
    }

    private Closeable besideTheCatalog(long size) throws IOException {
        // Rows and their indexes take about twice their text.
        Closeable disk =
                databaseHome == null ? () -> {} : room.forCopy(databaseHome, 2 * size, OutputStream.nullOutputStream());
        LOADS.acquireUninterruptibly();
        return () -> {
            LOADS.release();
            disk.close();
        };
    }
}
