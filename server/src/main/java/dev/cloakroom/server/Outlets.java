package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.outlet.CamelOutlet;
import dev.cloakroom.routes.outlet.FolderOutlet;
import dev.cloakroom.routes.outlet.HttpOutlet;
import dev.cloakroom.routes.outlet.Placeholders;
import dev.cloakroom.routes.outlet.QueueOutlet;
import dev.cloakroom.routes.outlet.SftpOutlet;
import dev.cloakroom.routes.policy.Timeouts;
import dev.cloakroom.server.config.OutletSettings;
import dev.cloakroom.server.config.OutletSettings.Destination;
import dev.cloakroom.staging.Room;
import java.net.URI;
import java.time.Clock;

/**
 * Opens outlets. None needs its destination for that, so one that is down keeps no other from starting.
 *
 * @param url under which consumers reach this node
 */
record Outlets(String node, URI url, Places places, Room room, Clock clock) {
    Outlet open(String name, OutletSettings settings) {
        Destination destination = settings.destination();
        Timeouts timeouts = settings.policy().timeouts();
        Placeholders placeholders = timeouts == null ? null : new Placeholders(url, timeouts, clock);
        if (destination instanceof OutletSettings.Folder folder) {
            return new FolderOutlet(places.outletFolder(folder.path()), folder.fileName(), folder.ifExists(), room);
        }
        if (destination instanceof OutletSettings.Http http) {
            return new HttpOutlet(http.request());
        }
        if (destination instanceof OutletSettings.Sftp sftp) {
            return new SftpOutlet(sftp.server(), node + "." + name);
        }
        if (destination instanceof OutletSettings.Queue queue) {
            return new QueueOutlet(queue.name(), requireNonNull(placeholders));
        }
        OutletSettings.Producer producer = (OutletSettings.Producer) destination;
        return new CamelOutlet(producer.uri(), producer.idleTimeout(), placeholders);
    }
}
