package dev.cloakroom.server;

import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.routes.NodeWarnings;
import dev.cloakroom.routes.Services;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.server.monitor.FailureLogger;
import dev.cloakroom.server.monitor.MessageMeters;
import dev.cloakroom.server.monitor.TrafficRecorder;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.delivery.OutletFolderDao;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.XaCoordinator;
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
record NodeResources(
        DataFolder data,
        ServerSocketChannel port,
        String name,
        ConnectionPools database,
        ClusterMembership membership,
        ConfigHolder settings,
        @Nullable Long version,
        JournalSetup journal,
        StoreRegistry storeRegistry,
        QuotaManager quotaManager,
        PrometheusMeterRegistry meters,
        TaskMonitor tasks,
        Services services) {

    static NodeResources start(Config file, Consumer<JournalEntry> steps, ShutdownStack shutdown) throws Exception {
        TaskMonitor tasks = new TaskMonitor(System::nanoTime);
        DataFolder data = shutdown.add(DataFolder.lock(file.data()));
        // Bind the port before anything slow. Early callers wait in the socket's backlog until the node is ready.
        ServerSocketChannel port = shutdown.add(Ports.bind(file.http().listen(), "--listen"));
        if (file.database() == null || file.broker() == null) {
            DiskReserve ballast = new DiskReserve(file.data().resolve("ballast"));
            ballast.maintain();
            shutdown.add(new TaskScheduler(tasks)).every(Duration.ofMillis(500), "the disk reserve", ballast::maintain);
        }
        String name = file.node() == null ? data.nodeName() : file.node();

        ConnectionPools database = ServerLauncher.database(file.database(), data, tasks, shutdown);
        DataSource plain = ServerLauncher.prepareCatalog(database, 12, file);
        // Heartbeats use their own connections, so that a heavy load cannot make the node look dead.
        NodeDao nodes = new NodeDao(JdbiFactory.create(database.autoCommit(2)));
        ClusterMembership membership = shutdown.add(ClusterMembership.join(nodes, name));
        shutdown.add(new TaskScheduler(tasks))
                .every(ClusterMembership.HEARTBEAT_INTERVAL, "heartbeats", membership::heartbeatAndFence);
        ServerLauncher.requireSafeSettings(plain, membership.size());
        XaCoordinator coordinator =
                new XaCoordinator(membership.instanceId(), database.autoCommit(6), ClusterMembership::halt);
        DataSource enlisted = database.enlisted(coordinator);
        Catalog catalog = Catalog.open(plain, enlisted, name);

        Optional<Configuration> central =
                file.isCentral() ? catalog.configurations().findLatestAfter(0) : Optional.empty();
        ConfigHolder settings = new ConfigHolder(
                file.isCentral()
                        ? file.snapshot()
                                .withCentralRouting(
                                        central.map(Configuration::yaml).orElse(null))
                        : file);
        Clock clock = Clock.systemUTC();
        JournalSetup journal = JournalSetup.start(file.journal(), database, name, membership, clock, tasks, shutdown);

        OutletFolderDao outletFolders = new OutletFolderDao(
                JdbiFactory.create(plain), name, membership.instanceId().id());
        StoreRegistry places = new StoreRegistry(
                coordinator,
                data,
                database.unsynced(8),
                enlisted,
                outletFolders,
                shutdown.add(new TaskScheduler(tasks)));
        Map<String, PayloadStore> stores = places.openStores(file.stores(), catalog.payloads(), membership);
        QuotaManager room = StoreRegistry.createQuotaManager(settings, catalog.quotas());
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        TrafficRecorder traffic = new TrafficRecorder(catalog.traffic(), clock);
        shutdown.add(traffic::flush);
        shutdown.add(new TaskScheduler(tasks)).every(Duration.ofSeconds(1), "traffic statistics", traffic::flush);
        Services services = new Services(
                coordinator,
                catalog,
                new Staging(stores, catalog, room, membership.instanceId(), membership::haltIfFenced, clock),
                settings::policies,
                clock,
                journal.trace(),
                new NodeWarnings(),
                steps.andThen(new MessageMeters(
                                meters,
                                settings.get().inboxes().byName().keySet(),
                                settings.get().outlets().keySet()))
                        .andThen(traffic)
                        .andThen(new FailureLogger(clock)));
        return new NodeResources(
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
        return http.listen().isWildcard() ? url(InetAddress.getLocalHost().getHostName()) : url();
    }

    private URI url(String host) {
        return URI.create((settings.get().tls() == null ? "http://" : "https://")
                + new ListenAddress(host, port.socket().getLocalPort()));
    }
}
