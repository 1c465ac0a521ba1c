package dev.cloakroom.server;

import dev.cloakroom.notifier.Answers;
import dev.cloakroom.notifier.Changes;
import dev.cloakroom.notifier.NotifierRoute;
import dev.cloakroom.notifier.Operations;
import dev.cloakroom.notifier.Releases;
import dev.cloakroom.notifier.Repairs;
import dev.cloakroom.notifier.ReplyRoute;
import dev.cloakroom.notifier.Rules;
import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.notifier.Timers;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.PublishRoute;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Schedule;
import dev.cloakroom.routes.SendRoute;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Valves;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.routes.receive.Feed;
import dev.cloakroom.routes.receive.FeedRoute;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.ReceiveRoute;
import dev.cloakroom.routes.receive.Receiver;
import dev.cloakroom.routes.receive.Resumables;
import dev.cloakroom.routes.receive.Watch;
import dev.cloakroom.routes.receive.WatchedFolder;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Listen;
import dev.cloakroom.server.config.OutletSettings;
import dev.cloakroom.server.http.AttemptApi;
import dev.cloakroom.server.http.ConsoleApi;
import dev.cloakroom.server.http.ConsolePages;
import dev.cloakroom.server.http.Door;
import dev.cloakroom.server.http.EventApi;
import dev.cloakroom.server.http.Gate;
import dev.cloakroom.server.http.LogApi;
import dev.cloakroom.server.http.MachineApi;
import dev.cloakroom.server.http.MessageApi;
import dev.cloakroom.server.http.Neighbours;
import dev.cloakroom.server.http.NodeApi;
import dev.cloakroom.server.http.OperatorApi;
import dev.cloakroom.server.http.PayloadApi;
import dev.cloakroom.server.http.Sessions;
import dev.cloakroom.server.http.TransactionApi;
import dev.cloakroom.server.http.UploadApi;
import dev.cloakroom.server.http.WebServer;
import dev.cloakroom.server.monitor.Counters;
import dev.cloakroom.server.monitor.Metrics;
import dev.cloakroom.server.monitor.Picture;
import dev.cloakroom.server.monitor.Traffic;
import dev.cloakroom.server.monitor.Troubles;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.staging.Room;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.staging.Store;
import dev.cloakroom.staging.folder.Disk;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.xa.BrokerConnections;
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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one place where a node's parts are put together. They stop in the reverse of the order in which they start. */
final class Wiring {
    private static final Logger LOG = LoggerFactory.getLogger(Wiring.class);
    private static final Duration SWEEP = Duration.ofSeconds(2);

    private final Config config;
    private final Parts parts;
    private final ServerSocketChannel port;
    private final String name;
    private final Database database;
    private final Journal journal;
    private final Places places;
    private final Room room;
    private final Services services;
    private final Queues queues;
    private final BrokerConnections broker;
    private final CamelContext camel;
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    /** Opens what all routes stand on: the database, the stores and the broker. */
    Wiring(Config config, Consumer<Entry> steps, Parts parts) throws Exception {
        this.config = config;
        this.parts = parts;
        DataFolder data = parts.add(DataFolder.lock(config.data()));
        // Before anything slow. Early callers wait in its backlog until the node is ready.
        port = parts.add(Ports.bind(config.http().listen(), "--listen"));
        Ballast ballast = new Ballast(config.data().resolve("ballast"));
        if (config.database() == null || config.broker() == null) {
            ballast.tend();
            parts.add(new Sweepers()).every(Duration.ofMillis(500), "the ballast", ballast::tend);
        }
        name = data.nodeName(config.node());

        database = Servers.database(config.database(), data, parts);
        DataSource plain = Servers.prepared(database, 12);
        Coordinator coordinator = new Coordinator(name, database.plain(6));
        DataSource enlisted = database.enlisted(coordinator);
        Catalog catalog = Catalog.on(plain, enlisted, name);
        Clock clock = Clock.systemUTC();
        journal = Journal.start(config.journal(), database, name, clock, parts);

        places = new Places(name, coordinator);
        Map<String, Store> stores =
                places.stores(config.stores(), new PostgresStore(database.unsynced(8), enlisted), catalog.payloads());
        room = Places.room(config, catalog.quotas());
        services = new Services(
                coordinator,
                catalog,
                new Staging(stores, catalog, room, name, clock),
                config.policies(),
                clock,
                journal.trace(),
                steps.andThen(observers(catalog, clock)));

        ActiveMQConnectionFactory artemis = Servers.broker(config, data, parts);
        queues = new Queues(artemis);
        broker = parts.addUnlessInUse(new BrokerConnections(artemis, coordinator));
        camel = Camel.context(coordinator, broker);
    }

    /** Settles what an earlier process left, starts the routes and the API, and returns the API's URL. */
    URI start() throws Exception {
        Listen listen = config.http().listen();
        URI url = url(listen.host());
        URI publicUrl = config.http().publicUrl() == null
                ? url(listen.isAny() ? InetAddress.getLocalHost().getHostName() : listen.host())
                : config.http().publicUrl();
        config.warnings().forEach(LOG::warn);
        Catalog catalog = services.catalog();

        Map<String, Inbox> inboxes = config.inboxes().byName();
        ReceiveRoute receive = new ReceiveRoute(camel, services);
        Receiver receiver = new Receiver(receive, services);
        Resumables resumables = new Resumables(receive, services, inboxes);
        ClientTransactions transactions = new ClientTransactions(receive, services);
        Publisher publisher = new Publisher(camel);
        Releases releases = new Releases(services);
        Changes changes = new Changes(services, publisher, releases);
        Answers answers = new Answers(services, publisher);
        Timers timers = new Timers(services, answers);
        Valves valves = new Valves(camel, services);
        Repairs repairs = new Repairs(services, queues, publisher, releases, config.consumerQueues());
        if (Parts.step("The broker cannot be used", repairs::createQueues)) {
            LOG.warn(
                    "The broker has lost its queues, and pending deliveries their placeholders. Run cloakroom check --repair");
        }

        camel.addRoutes(new PublishRoute(services.coordinator(), broker));
        camel.addRoutes(receive);
        addSendRoutes(publicUrl);
        camel.addRoutes(new ReplyRoute(answers, this::speaksFor));
        camel.addRoutes(new NotifierRoute(services, releases, new Rules(config.rules(), services, changes)));

        parts.add(services.coordinator().recovery()).scan();
        suspendOrphans();
        sweepStores(releases);
        parts.add(camel).start();
        valves.follow();
        Sweepers ofRoutes = parts.add(new Sweepers());
        ofRoutes.every(Duration.ofSeconds(1), "paused outlets", valves::follow);
        ofRoutes.every(Duration.ofMillis(500), "silent consumers", timers::expire);
        ofRoutes.every(Duration.ofSeconds(1), "next attempts", () -> new Schedule(services).publishNear(publisher));
        ofRoutes.every(Duration.ofSeconds(1), "idle transactions", transactions::expireIdle);
        collect(receiver);

        Health health = new Health(services, queues);
        ofRoutes.every(Duration.ofSeconds(1), "health", health::watch);
        Door door = new Door(config.http().maxUploads(), health);

        PayloadApi payloads = new PayloadApi(catalog, services.staging());
        EventApi events = new EventApi(journal.pages(), catalog);
        Overview overview = new Overview(new Status.NodeInfo(name, services.now()), services, repairs);
        Sessions sessions = new Sessions(config.tokens(), publicUrl.getScheme().equals("https"), services.clock());
        parts.add(WebServer.start(
                port,
                config.http(),
                config.tls(),
                List.of(
                        new Neighbours(config.tokens().isEmpty() ? publicUrl : null, inboxes, resumables),
                        new Gate(config.tokens(), sessions),
                        new UploadApi(
                                inboxes,
                                receiver,
                                resumables,
                                catalog,
                                door,
                                config.http().publicUrl()),
                        new TransactionApi(transactions, catalog),
                        new MessageApi(catalog),
                        events,
                        new LogApi(name, journal.events(), journal.trace()),
                        payloads,
                        new AttemptApi(catalog, payloads, answers, timers),
                        new OperatorApi(catalog, new Operations(services, changes), valves),
                        new NodeApi(overview, health),
                        new MachineApi(new Metrics(meters, overview, health, room, catalog.audits())),
                        new ConsolePages(sessions),
                        new ConsoleApi(
                                name,
                                config,
                                new Picture.Camera(config, catalog, room, health, services.clock()),
                                services))));
        parts.add(events);
        parts.add(door);
        return url;
    }

    /** Those that hear of each step, for the metrics, the plots and the log. */
    private Consumer<Entry> observers(Catalog catalog, Clock clock) {
        Traffic traffic = new Traffic(catalog.flows(), clock);
        parts.add(traffic::flush);
        parts.add(new Sweepers()).every(Duration.ofSeconds(1), "the plots", traffic::flush);
        return new Counters(
                        meters,
                        config.inboxes().byName().keySet(),
                        config.outlets().keySet())
                .andThen(traffic)
                .andThen(new Troubles(clock));
    }

    private void addSendRoutes(URI publicUrl) throws Exception {
        Outlets outlets = new Outlets(
                name,
                publicUrl,
                places,
                room,
                database,
                config.database() == null ? config.data() : null,
                services.coordinator(),
                services.clock());
        for (Map.Entry<String, OutletSettings> settings : config.outlets().entrySet()) {
            Outlet outlet = parts.add(outlets.open(settings.getKey(), settings.getValue()));
            camel.addRoutes(new SendRoute(settings.getKey(), outlet, services));
            parts.add(new Sweepers()).every(SWEEP, "outlet " + settings.getKey(), outlet::tend);
        }
    }

    private URI url(String host) {
        return URI.create((config.tls() == null ? "http://" : "https://")
                + new Listen(host, port.socket().getLocalPort()));
    }

    /** Who may reply on an external broker is for that to say. */
    private boolean speaksFor(@Nullable String user, String outlet) {
        return config.broker() != null
                || config.tokens()
                        .named(user)
                        .filter(caller -> caller.may(Caller.CONSUME + outlet))
                        .isPresent();
    }

    /** Starts the ways in that fetch their own files. */
    private void collect(Receiver receiver) throws Exception {
        Sweepers watchers = parts.add(new Sweepers());
        for (Watch watch : config.inboxes().watches()) {
            try {
                Disk.createFolders(watch.path());
            } catch (IOException e) {
                LOG.warn(
                        "The folder {} cannot be created, and is watched once it exists: {}",
                        watch.path(),
                        Faults.describe(e));
            }
            Duration pause = Collections.min(List.of(watch.settle().dividedBy(2).plusMillis(1), Duration.ofSeconds(1)));
            watchers.every(pause, "files in " + watch.path(), new WatchedFolder(watch, receiver)::poll);
        }
        for (Feed feed : config.inboxes().feeds()) {
            parts.add(FeedRoute.start(feed, receiver));
        }
    }

    private void sweepStores(Releases releases) {
        Sweepers sweepers = parts.add(new Sweepers());
        sweepers.every(SWEEP, "transactions in doubt", services.coordinator().recovery()::scan);
        sweepers.every(SWEEP, "abandoned drafts", services.staging()::releaseAbandonedDrafts);
        sweepers.every(Duration.ofMinutes(5), "leases", services.staging()::renewLeases);
        sweepers.every(
                Duration.ofSeconds(5),
                "history",
                () -> services.catalog().history().purge(services.now().minus(config.history()), WatchedFolder.KEYS));
        sweepers.every(Duration.ofSeconds(1), "kept payloads", releases::expireKept);
        sweepers.every(Duration.ofMinutes(1), "removed outlets", this::suspendOrphans);
        places.folders().forEach(folder -> sweepers.every(SWEEP, "abandoned files in " + folder.root(), folder::sweep));
        sweepers.deleteFor(releases);
    }

    private void suspendOrphans() {
        int count = services.catalog()
                .interventions()
                .suspendAllBut(services.outlets().names(), services.now());
        if (count > 0) {
            LOG.warn("{} deliveries are suspended, because their outlet is no longer in the configuration", count);
        }
    }
}
