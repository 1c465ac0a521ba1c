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
import dev.cloakroom.notifier.Terminations;
import dev.cloakroom.notifier.Timers;
import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.CrashLoopGuard;
import dev.cloakroom.routes.PublishRoute;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.Schedule;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Valves;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.ReceiveRoute;
import dev.cloakroom.routes.receive.Receiver;
import dev.cloakroom.routes.receive.Resumables;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.routes.receive.WatchedFolder;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.RegisteredTokens;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.http.AttemptApi;
import dev.cloakroom.server.http.ConfigApi;
import dev.cloakroom.server.http.ConsoleApi;
import dev.cloakroom.server.http.ConsolePages;
import dev.cloakroom.server.http.Door;
import dev.cloakroom.server.http.EventApi;
import dev.cloakroom.server.http.Gate;
import dev.cloakroom.server.http.LogApi;
import dev.cloakroom.server.http.MachineApi;
import dev.cloakroom.server.http.MessageApi;
import dev.cloakroom.server.http.NamesApi;
import dev.cloakroom.server.http.Neighbours;
import dev.cloakroom.server.http.NodeApi;
import dev.cloakroom.server.http.OperatorApi;
import dev.cloakroom.server.http.PayloadApi;
import dev.cloakroom.server.http.Sessions;
import dev.cloakroom.server.http.TransactionApi;
import dev.cloakroom.server.http.UploadApi;
import dev.cloakroom.server.http.WebServer;
import dev.cloakroom.server.monitor.Metrics;
import dev.cloakroom.server.monitor.Picture;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.xa.BrokerConnections;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a node's routes, sweepers and API together. Its parts stop in the reverse of the order in which they start. */
final class Wiring {
    private static final Logger LOG = LoggerFactory.getLogger(Wiring.class);
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Foundation base;
    private final Parts parts;
    private final Settings settings;
    private final Services services;
    private final Membership membership;
    private final Servers.Broker broker;
    private final CamelContext camel;
    private final ReceiveRoute receive;
    private final ClientTransactions transactions;
    private final Publisher publisher;
    private final Releases releases;
    private final Changes changes;
    private final Answers answers;
    private final Timers timers;
    private final CrashLoopGuard crashLoops;
    private final Valves valves;
    private final Repairs repairs;
    private final Health health;
    private final WarningReporter warnings;

    Wiring(Foundation base, Parts parts) throws Exception {
        this.base = base;
        this.parts = parts;
        settings = base.settings();
        services = base.services();
        membership = base.membership();
        broker = Servers.broker(settings.get(), membership.life(), base.data(), base.tasks(), parts);
        membership.agree(
                "broker", Map.of("broker", Parts.step("The broker cannot be used", broker.queues()::identity)));
        BrokerConnections connections =
                parts.addUnlessInUse(new BrokerConnections(broker.connections(), services.coordinator()));
        camel = Camel.context(services.coordinator(), connections);
        receive = new ReceiveRoute(camel, services);
        transactions = new ClientTransactions(receive, services);
        publisher = new Publisher(camel);
        releases = new Releases(services);
        changes = new Changes(services, publisher, releases);
        answers = new Answers(services, publisher);
        timers = new Timers(services, answers);
        crashLoops = parts.add(new CrashLoopGuard(services));
        valves = new Valves(camel, services, crashLoops);
        Rules rules = new Rules(() -> settings.get().rules(), services, changes);
        repairs = new Repairs(
                services,
                broker.queues(),
                publisher,
                releases,
                rules,
                () -> settings.get().consumerQueues());
        health = new Health(services, broker.queues(), connections, base.tasks());
        warnings = new WarningReporter(
                base.name(), membership.life().id(), services.catalog().nodes(), services.warnings(), base.tasks());

        camel.addRoutes(new PublishRoute(services.coordinator(), connections));
        camel.addRoutes(receive);
        camel.addRoutes(new ReplyRoute(services, answers, this::speaksFor));
        camel.addRoutes(new NotifierRoute(services, releases, rules));
    }

    /** Settles what an earlier process left, and starts the routes and the API. */
    Reconfiguration start() throws Exception {
        settings.get().warnings().forEach(LOG::warn);
        if (Parts.step("The broker cannot be used", repairs::createQueues)) {
            LOG.warn(
                    "The broker has lost its queues, and pending deliveries their placeholders. Run cloakroom check --repair");
        }
        Reconfiguration configuration = new Reconfiguration(
                settings, base.version(), services, broker::prepareFor, parts.add(new Outlets(base, valves)));
        configuration.follow();
        parts.add(services.coordinator().recovery()).scan();
        sweepStores(parts.add(new Sweepers(base.tasks())));

        parts.add(camel).start();
        valves.follow();
        SourceReceiver sources = new SourceReceiver(new Receiver(receive, services), services, crashLoops.gate());
        OutdatedSettingsCheck outdated = new OutdatedSettingsCheck(settings, services);
        outdated.run();
        Intake intake = parts.add(new Intake(settings, services, sources, membership, new Sweepers(base.tasks())));
        membership.once(intake::follow).run();
        Sweepers sweepers = parts.add(new Sweepers(base.tasks()));
        sweepers.every(SECOND, "inboxes that fetch their files", membership.once(intake::follow));
        sweepers.everyCritical(SECOND.dividedBy(2), "a new configuration", configuration::follow);
        sweepers.every(SECOND.dividedBy(2), "outdated settings", outdated::run);
        sweepers.every(Duration.ofMinutes(1), "removed outlets", membership.once(configuration::suspendOrphans));
        sweepRoutes(sweepers);
        serve(configuration);
        return configuration;
    }

    private void sweepStores(Sweepers sweepers) {
        new StoreMaintenance(services, membership, releases).start(sweepers);
        sweepers.every(
                Duration.ofMinutes(10),
                "records of delivered files",
                membership.once(() ->
                        services.catalog().deliveredFiles().purge(services.now().minus(Duration.ofDays(1)))));
        sweepers.every(SECOND.multipliedBy(2), "abandoned drafts", services.staging()::releaseAbandonedDrafts);
        sweepers.every(Duration.ofMinutes(5), "leases", services.staging()::renewLeases);
        sweepers.every(
                SECOND.multipliedBy(5),
                "history",
                membership.once(() -> services.catalog()
                        .history()
                        .purge(services.now().minus(settings.get().history()), WatchedFolder.KEYS)));
        sweepers.every(SECOND, "kept payloads", membership.once(releases::expireKept));
    }

    private void sweepRoutes(Sweepers sweepers) {
        sweepers.everyCritical(SECOND, "paused outlets", valves::follow);
        sweepers.every(SECOND, "health", health::watch);
        sweepers.every(
                SECOND.multipliedBy(2),
                "dead letters",
                membership.once(new DeadLetterWarning(broker.queues(), services)::update));
        sweepers.every(SECOND, "warnings", warnings::publish);
        sweepers.every(SECOND.dividedBy(2), "silent consumers", () -> {
            timers.renew();
            membership.once(timers::expire).run();
        });
        sweepers.every(SECOND, "next attempts", membership.once(() -> new Schedule(services).publishNear(publisher)));
        sweepers.every(SECOND, "idle transactions", membership.once(transactions::expireIdle));
    }

    private void serve(Reconfiguration configuration) throws IOException {
        Config.Http http = settings.get().http();
        Catalog catalog = services.catalog();
        Journal journal = base.journal();
        Supplier<Map<String, Inbox>> inboxes = () -> settings.get().inboxes().byName();
        RegisteredTokens tokens =
                new RegisteredTokens(() -> settings.get().tokens(), catalog.tokens(), services.clock());
        // So that a token's removal is recorded even if no request comes.
        parts.add(new Sweepers(base.tasks())).every(SECOND, "token names", tokens::refresh);
        Resumables resumables = new Resumables(receive, services, inboxes);
        Door door = new Door(http.maxUploads(), health);
        PayloadApi payloads = new PayloadApi(catalog, services.staging());
        EventApi events = new EventApi(journal.pages(), catalog);
        Overview overview = new Overview(services, repairs, health, warnings);
        Sessions sessions = new Sessions(
                tokens, catalog.sessions(), base.publicUrl().getScheme().equals("https"), services.clock());
        parts.add(WebServer.start(
                base.port(),
                http,
                settings.get().tls(),
                List.of(
                        new Neighbours(base.publicUrl(), settings, resumables),
                        new Gate(tokens, sessions),
                        new UploadApi(
                                inboxes, new Receiver(receive, services), resumables, catalog, door, http.publicUrl()),
                        new TransactionApi(transactions, catalog),
                        new MessageApi(catalog),
                        events,
                        new LogApi(base.name(), journal.events(), journal.trace()),
                        payloads,
                        new AttemptApi(catalog, payloads, answers, timers),
                        new OperatorApi(
                                catalog,
                                new Operations(services, changes),
                                new Terminations(services, changes),
                                valves),
                        new NamesApi(settings, catalog.pauses()),
                        new NodeApi(overview, health),
                        new ConfigApi(configuration),
                        new MachineApi(new Metrics(
                                base.meters(), overview, health, base.room(), catalog.audits(), services.warnings())),
                        new ConsolePages(sessions),
                        new ConsoleApi(
                                base.name(),
                                settings,
                                new Picture.Camera(
                                        settings, catalog, base.room(), health, warnings::ofAllNodes, services.clock()),
                                services))));
        parts.add(events);
        parts.add(door);
    }

    /** Who may reply on an external broker is for that to say. */
    private boolean speaksFor(@Nullable String user, String outlet) {
        Config config = settings.get();
        return config.broker() != null
                || config.tokens()
                        .named(user)
                        .filter(caller -> caller.may(Caller.CONSUME + outlet))
                        .isPresent();
    }
}
