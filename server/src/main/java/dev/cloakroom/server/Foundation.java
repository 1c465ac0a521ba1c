package dev.cloakroom.server;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.routes.NodeWarnings;
import dev.cloakroom.routes.Services;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Listen;
import dev.cloakroom.server.monitor.Counters;
import dev.cloakroom.server.monitor.Traffic;
import dev.cloakroom.server.monitor.Troubles;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Nodes;
import dev.cloakroom.sql.OutletFolderDao;
import dev.cloakroom.sql.Sql;
import dev.cloakroom.staging.Room;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.staging.Store;
import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.Database;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The resources that a node's routes need: the data folder, the HTTP port, the database, the cluster membership and the
 * stores.
 *
 * @param version the version of the central configuration that the node starts with, if any
 */
record Foundation(
        DataFolder data,
        ServerSocketChannel port,
        String name,
        Database database,
        Membership membership,
        Settings settings,
        @Nullable Long version,
        Journal journal,
        Places places,
        Room room,
        PrometheusMeterRegistry meters,
        TaskMonitor tasks,
        Services services) {

    static Foundation lay(Config file, Consumer<Entry> steps, Parts shutdown) throws Exception {
        TaskMonitor tasks = new TaskMonitor(System::nanoTime);
        DataFolder data = shutdown.add(DataFolder.lock(file.data()));
        // Bind the port before anything slow. Early callers wait in the socket's backlog until the node is ready.
        ServerSocketChannel port = shutdown.add(Ports.bind(file.http().listen(), "--listen"));
        if (file.database() == null || file.broker() == null) {
            Ballast ballast = new Ballast(file.data().resolve("ballast"));
            ballast.tend();
            shutdown.add(new Sweepers(tasks)).every(Duration.ofMillis(500), "the disk reserve", ballast::tend);
        }
        String name = file.node() == null ? data.nodeName() : file.node();

        Database database = Servers.database(file.database(), data, tasks, shutdown);
        DataSource plain = Servers.prepared(database, 12, file);
        // Heartbeats use their own connections, so that a heavy load cannot make the node look dead.
        Nodes nodes = new Nodes(Sql.on(database.plain(2)));
        Membership membership = shutdown.add(Membership.join(nodes, name));
        shutdown.add(new Sweepers(tasks)).every(Membership.BEAT, "heartbeats", membership::tend);
        Servers.requireFit(plain, membership.size());
        Coordinator coordinator = new Coordinator(membership.life(), database.plain(6), Membership::halt);
        DataSource enlisted = database.enlisted(coordinator);
        Catalog catalog = Catalog.on(plain, enlisted, name);

        Optional<Configuration> central =
                file.isCentral() ? catalog.configurations().after(0) : Optional.empty();
        Settings settings = new Settings(
                file.isCentral()
                        ? file.origin().with(central.map(Configuration::yaml).orElse(null))
                        : file);
        Clock clock = Clock.systemUTC();
        Journal journal = Journal.start(file.journal(), database, name, membership, clock, tasks, shutdown);

        OutletFolderDao outletFolders =
                new OutletFolderDao(Sql.on(plain), name, membership.life().id());
        Places places = new Places(
                coordinator, data, database.unsynced(8), enlisted, outletFolders, shutdown.add(new Sweepers(tasks)));
        Map<String, Store> stores = places.stores(file.stores(), catalog.payloads(), membership);
        Room room = Places.room(settings, catalog.quotas());
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Traffic traffic = new Traffic(catalog.flows(), clock);
        shutdown.add(traffic::flush);
        shutdown.add(new Sweepers(tasks)).every(Duration.ofSeconds(1), "traffic statistics", traffic::flush);
        Services services = new Services(
                coordinator,
                catalog,
                new Staging(stores, catalog, room, membership.life(), membership::confirm, clock),
                settings::policies,
                clock,
                journal.trace(),
                new NodeWarnings(),
                steps.andThen(new Counters(
                                meters,
                                settings.get().inboxes().byName().keySet(),
                                settings.get().outlets().keySet()))
                        .andThen(traffic)
                        .andThen(new Troubles(clock)));
        return new Foundation(
                data,
                port,
                name,
                database,
                membership,
                settings,
                central.map(Configuration::version).orElse(null),
                journal,
                places,
                room,
                meters,
                tasks,
                services);
    }

    URI url() {
        return url(settings.get().http().listen().host());
    }

    /** Returns the URL at which consumers reach this node. */
    URI publicUrl() throws IOException {
        Config.Http http = settings.get().http();
        if (http.publicUrl() != null) {
            return http.publicUrl();
        }
        return http.listen().isAny() ? url(InetAddress.getLocalHost().getHostName()) : url();
    }

    private URI url(String host) {
        return URI.create((settings.get().tls() == null ? "http://" : "https://")
                + new Listen(host, port.socket().getLocalPort()));
    }
}
