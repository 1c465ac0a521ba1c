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

/** Assembles a node's routes, background tasks and HTTP API. The components stop in reverse order of their start. */
final class Wiring {
    private static final Logger LOG = LoggerFactory.getLogger(Wiring.class);
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final Foundation resources;
    private final Parts shutdown;
    private final Settings settings;
    private final Services services;
    private final Membership membership;
    private final Servers.Broker broker;
    private final CamelContext camel;
    private final ReceiveRoute receive;
    private final ClientTransactions transactions;
    private final Publisher publisher;
    private final Releases releaser;
    private final Changes commands;
    private final Answers acks;
    private final Timers consumerTimeouts;
    private final CrashLoopGuard crashLoops;
    private final Valves sendRoutes;
    private final Repairs reconciler;
    private final Health health;
    private final WarningReporter warnings;

    Wiring(Foundation resources, Parts shutdown) throws Exception {
        this.resources = resources;
        this.shutdown = shutdown;
        settings = resources.settings();
        services = resources.services();
        membership = resources.membership();
        broker = Servers.broker(settings.get(), membership.life(), resources.data(), resources.tasks(), shutdown);
        membership.agree(
                "broker", Map.of("broker", Parts.step("The broker cannot be used", broker.queues()::identity)));
        BrokerConnections connections =
                shutdown.addUnlessInUse(new BrokerConnections(broker.connections(), services.coordinator()));
        camel = Camel.context(services.coordinator(), connections);
        receive = new ReceiveRoute(camel, services);
        transactions = new ClientTransactions(receive, services);
        publisher = new Publisher(camel);
        releaser = new Releases(services);
        commands = new Changes(services, publisher, releaser);
        acks = new Answers(services, publisher);
        consumerTimeouts = new Timers(services, acks);
        crashLoops = shutdown.add(new CrashLoopGuard(services));
        sendRoutes = new Valves(camel, services, crashLoops);
        Rules rules = new Rules(() -> settings.get().rules(), services, commands);
        reconciler = new Repairs(
                services,
                broker.queues(),
                publisher,
                releaser,
                rules,
                () -> settings.get().consumerQueues());
        health = new Health(services, broker.queues(), connections, resources.tasks());
        warnings = new WarningReporter(
                resources.name(),
                membership.life().id(),
                services.catalog().nodes(),
                services.warnings(),
                resources.tasks());

        camel.addRoutes(new PublishRoute(services.coordinator(), connections));
        camel.addRoutes(receive);
        camel.addRoutes(new ReplyRoute(services, acks, this::mayAcknowledge));
        camel.addRoutes(new NotifierRoute(services, releaser, rules));
    }

    /** Recovers the work of the previous node instance, and starts the routes and the API. */
    Reconfiguration start() throws Exception {
        settings.get().warnings().forEach(LOG::warn);
        if (Parts.step("The broker cannot be used", reconciler::createQueues)) {
            LOG.warn("The broker has lost its queues, so pending deliveries have no placeholders. Run "
                    + "cloakroom check --repair");
        }
        Reconfiguration configuration = new Reconfiguration(
                settings,
                resources.version(),
                services,
                broker::prepareFor,
                shutdown.add(new Outlets(resources, sendRoutes)));
        configuration.follow();
        shutdown.add(services.coordinator().recovery()).scan();
        scheduleStoreTasks(shutdown.add(new Sweepers(resources.tasks())));

        shutdown.add(camel).start();
        sendRoutes.follow();
        SourceReceiver sources = new SourceReceiver(new Receiver(receive, services), services, crashLoops.gate());
        OutdatedSettingsCheck outdated = new OutdatedSettingsCheck(settings, services);
        outdated.run();
        Intake sourceManager =
                shutdown.add(new Intake(settings, services, sources, membership, new Sweepers(resources.tasks())));
        membership.once(sourceManager::follow).run();
        Sweepers scheduler = shutdown.add(new Sweepers(resources.tasks()));
        scheduler.every(SECOND, "sources", membership.once(sourceManager::follow));
        scheduler.everyCritical(SECOND.dividedBy(2), "configuration reloads", configuration::follow);
        scheduler.every(SECOND.dividedBy(2), "outdated settings", outdated::run);
        scheduler.every(Duration.ofMinutes(1), "removed outlets", membership.once(configuration::suspendOrphans));
        scheduleRouteTasks(scheduler);
        startWebServer(configuration);
        return configuration;
    }

    private void scheduleStoreTasks(Sweepers scheduler) {
        new StoreMaintenance(services, membership, releaser).start(scheduler);
        scheduler.every(
                Duration.ofMinutes(10),
                "records of delivered files",
                membership.once(() ->
                        services.catalog().deliveredFiles().purge(services.now().minus(Duration.ofDays(1)))));
        scheduler.every(SECOND.multipliedBy(2), "abandoned drafts", services.staging()::releaseAbandonedDrafts);
        scheduler.every(Duration.ofMinutes(5), "leases", services.staging()::renewLeases);
        scheduler.every(
                SECOND.multipliedBy(5),
                "purging history",
                membership.once(() -> services.catalog()
                        .history()
                        .purge(services.now().minus(settings.get().history()), WatchedFolder.KEYS)));
        scheduler.every(SECOND, "expiry of kept payloads", membership.once(releaser::expireKept));
    }

    private void scheduleRouteTasks(Sweepers scheduler) {
        scheduler.everyCritical(SECOND, "paused outlets", sendRoutes::follow);
        scheduler.every(SECOND, "health checks", health::watch);
        scheduler.every(
                SECOND.multipliedBy(2),
                "dead letters",
                membership.once(new DeadLetterWarning(broker.queues(), services)::update));
        scheduler.every(SECOND, "warnings", warnings::publish);
        scheduler.every(SECOND.dividedBy(2), "consumer timeouts", () -> {
            consumerTimeouts.renew();
            membership.once(consumerTimeouts::expire).run();
        });
        scheduler.every(SECOND, "retries", membership.once(() -> new Schedule(services).publishNear(publisher)));
        scheduler.every(SECOND, "idle transactions", membership.once(transactions::expireIdle));
    }

    private void startWebServer(Reconfiguration configuration) throws IOException {
        Config.Http http = settings.get().http();
        Catalog catalog = services.catalog();
        Journal journal = resources.journal();
        Supplier<Map<String, Inbox>> inboxes = () -> settings.get().inboxes().byName();
        RegisteredTokens tokens =
                new RegisteredTokens(() -> settings.get().tokens(), catalog.tokens(), services.clock());
        // Records a token's removal even if no request arrives.
        shutdown.add(new Sweepers(resources.tasks())).every(SECOND, "token names", tokens::refresh);
        Resumables resumableUploads = new Resumables(receive, services, inboxes);
        Door uploadLimiter = new Door(http.maxUploads(), health);
        PayloadApi payloads = new PayloadApi(catalog, services.staging());
        EventApi events = new EventApi(journal.pages(), catalog);
        Overview status = new Overview(services, reconciler, health, warnings);
        Sessions sessions = new Sessions(
                tokens, catalog.sessions(), resources.publicUrl().getScheme().equals("https"), services.clock());
        shutdown.add(WebServer.start(
                resources.port(),
                http,
                settings.get().tls(),
                List.of(
                        new Neighbours(resources.publicUrl(), settings, resumableUploads),
                        new Gate(tokens, sessions),
                        new UploadApi(
                                inboxes,
                                new Receiver(receive, services),
                                resumableUploads,
                                catalog,
                                uploadLimiter,
                                http.publicUrl()),
                        new TransactionApi(transactions, catalog),
                        new MessageApi(catalog),
                        events,
                        new LogApi(resources.name(), journal.events(), journal.trace()),
                        payloads,
                        new AttemptApi(catalog, payloads, acks, consumerTimeouts),
                        new OperatorApi(
                                catalog,
                                new Operations(services, commands),
                                new Terminations(services, commands),
                                sendRoutes),
                        new NamesApi(settings, catalog.pauses()),
                        new NodeApi(status, health),
                        new ConfigApi(configuration),
                        new MachineApi(new Metrics(
                                resources.meters(),
                                status,
                                health,
                                resources.room(),
                                catalog.audits(),
                                services.warnings())),
                        new ConsolePages(sessions),
                        new ConsoleApi(
                                resources.name(),
                                settings,
                                new Picture.Camera(
                                        settings,
                                        catalog,
                                        resources.room(),
                                        health,
                                        warnings::ofAllNodes,
                                        services.clock()),
                                services))));
        shutdown.add(events);
        shutdown.add(uploadLimiter);
    }

    /** Whether the user may acknowledge this outlet's deliveries. An external broker does its own authorization. */
    private boolean mayAcknowledge(@Nullable String user, String outlet) {
        Config config = settings.get();
        return config.broker() != null
                || config.tokens()
                        .named(user)
                        .filter(caller -> caller.may(Caller.CONSUME + outlet))
                        .isPresent();
    }
}
