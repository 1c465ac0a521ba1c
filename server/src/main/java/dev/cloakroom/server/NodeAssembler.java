package dev.cloakroom.server;

import dev.cloakroom.notifier.ConsumerAckService;
import dev.cloakroom.notifier.ConsumerTimeoutService;
import dev.cloakroom.notifier.DeliveryCommands;
import dev.cloakroom.notifier.NackRuleEngine;
import dev.cloakroom.notifier.NotifierRoute;
import dev.cloakroom.notifier.OperatorService;
import dev.cloakroom.notifier.PayloadReleaser;
import dev.cloakroom.notifier.QueueReconciler;
import dev.cloakroom.notifier.ReplyRoute;
import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.notifier.TerminationService;
import dev.cloakroom.routes.CamelSetup;
import dev.cloakroom.routes.CrashLoopGuard;
import dev.cloakroom.routes.PublishRoute;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.RetryScheduler;
import dev.cloakroom.routes.SendRouteManager;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.ReceiveRoute;
import dev.cloakroom.routes.receive.ResumableUploadService;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.routes.receive.UploadService;
import dev.cloakroom.connectors.watch.WatchedFolder;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.RegisteredTokens;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.http.AttemptApi;
import dev.cloakroom.server.http.AuthFilter;
import dev.cloakroom.server.http.ConfigApi;
import dev.cloakroom.server.http.ConsoleApi;
import dev.cloakroom.server.http.ConsolePages;
import dev.cloakroom.server.http.ConsoleSessions;
import dev.cloakroom.server.http.CorsFilter;
import dev.cloakroom.server.http.EventApi;
import dev.cloakroom.server.http.LogApi;
import dev.cloakroom.server.http.MessageApi;
import dev.cloakroom.server.http.MetricsApi;
import dev.cloakroom.server.http.NamesApi;
import dev.cloakroom.server.http.NodeApi;
import dev.cloakroom.server.http.OperatorApi;
import dev.cloakroom.server.http.PayloadApi;
import dev.cloakroom.server.http.TransactionApi;
import dev.cloakroom.server.http.UploadApi;
import dev.cloakroom.server.http.UploadLimiter;
import dev.cloakroom.server.http.WebServer;
import dev.cloakroom.server.monitor.ConsoleOverview;
import dev.cloakroom.server.monitor.MetricsExporter;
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
final class NodeAssembler {
    private static final Logger LOG = LoggerFactory.getLogger(NodeAssembler.class);
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final NodeResources resources;
    private final ShutdownStack shutdown;
    private final ConfigHolder settings;
    private final Services services;
    private final ClusterMembership membership;
    private final ServerLauncher.Broker broker;
    private final CamelContext camel;
    private final ReceiveRoute receive;
    private final ClientTransactions transactions;
    private final Publisher publisher;
    private final PayloadReleaser releaser;
    private final DeliveryCommands commands;
    private final ConsumerAckService acks;
    private final ConsumerTimeoutService consumerTimeouts;
    private final CrashLoopGuard crashLoops;
    private final SendRouteManager sendRoutes;
    private final QueueReconciler reconciler;
    private final HealthChecker health;
    private final WarningReporter warnings;

    NodeAssembler(NodeResources resources, ShutdownStack shutdown) throws Exception {
        this.resources = resources;
        this.shutdown = shutdown;
        settings = resources.settings();
        services = resources.services();
        membership = resources.membership();
        broker = ServerLauncher.broker(
                settings.get(), membership.instanceId(), resources.data(), resources.tasks(), shutdown);
        membership.requireSameIdentities(
                "broker",
                Map.of("broker", ShutdownStack.runStartStep("The broker cannot be used", broker.queues()::identity)));
        BrokerConnections connections =
                shutdown.addUnlessInUse(new BrokerConnections(broker.connections(), services.coordinator()));
        camel = CamelSetup.context(services.coordinator(), connections);
        receive = new ReceiveRoute(camel, services);
        transactions = new ClientTransactions(receive, services);
        publisher = new Publisher(camel);
        releaser = new PayloadReleaser(services);
        commands = new DeliveryCommands(services, publisher, releaser);
        acks = new ConsumerAckService(services, publisher);
        consumerTimeouts = new ConsumerTimeoutService(services, acks);
        crashLoops = shutdown.add(new CrashLoopGuard(services));
        sendRoutes = new SendRouteManager(camel, services, crashLoops);
        NackRuleEngine rules = new NackRuleEngine(() -> settings.get().rules(), services, commands);
        reconciler = new QueueReconciler(
                services,
                broker.queues(),
                publisher,
                releaser,
                rules,
                () -> settings.get().consumerQueues());
        health = new HealthChecker(services, broker.queues(), connections, resources.tasks());
        warnings = new WarningReporter(
                resources.name(),
                membership.instanceId().id(),
                services.catalog().nodes(),
                services.warnings(),
                resources.tasks());

        camel.addRoutes(new PublishRoute(services.coordinator(), connections));
        camel.addRoutes(receive);
        camel.addRoutes(new ReplyRoute(services, acks, this::mayAcknowledge));
        camel.addRoutes(new NotifierRoute(services, releaser, rules));
    }

    /** Recovers the work of the previous node instance, and starts the routes and the API. */
    ConfigReloader start() throws Exception {
        settings.get().warnings().forEach(LOG::warn);
        if (ShutdownStack.runStartStep("The broker cannot be used", reconciler::createQueues)) {
            LOG.warn("The broker has lost its queues, so pending deliveries have no placeholders. Run "
                    + "cloakroom check --repair");
        }
        ConfigReloader configuration = new ConfigReloader(
                settings,
                resources.version(),
                services,
                broker::prepareFor,
                shutdown.add(new OutletManager(resources, sendRoutes)));
        configuration.applyLatest();
        shutdown.add(services.coordinator().recovery()).scan();
        scheduleStoreTasks(shutdown.add(new TaskScheduler(resources.tasks())));

        shutdown.add(camel).start();
        sendRoutes.reconcile();
        SourceReceiver sources = new SourceReceiver(new UploadService(receive, services), services, crashLoops.gate());
        OutdatedSettingsCheck outdated = new OutdatedSettingsCheck(settings, services);
        outdated.run();
        SourceManager sourceManager = shutdown.add(
                new SourceManager(settings, services, sources, membership, new TaskScheduler(resources.tasks())));
        membership.onLeader(sourceManager::applyConfig).run();
        TaskScheduler scheduler = shutdown.add(new TaskScheduler(resources.tasks()));
        scheduler.every(SECOND, "sources", membership.onLeader(sourceManager::applyConfig));
        scheduler.everyCritical(SECOND.dividedBy(2), "configuration reloads", configuration::applyLatest);
        scheduler.every(SECOND.dividedBy(2), "outdated settings", outdated::run);
        scheduler.every(Duration.ofMinutes(1), "removed outlets", membership.onLeader(configuration::suspendOrphans));
        scheduleRouteTasks(scheduler);
        startWebServer(configuration);
        return configuration;
    }

    private void scheduleStoreTasks(TaskScheduler scheduler) {
        new StoreMaintenance(services, membership, releaser).start(scheduler);
        scheduler.every(
                Duration.ofMinutes(10),
                "records of delivered files",
                membership.onLeader(() ->
                        services.catalog().deliveredFiles().purge(services.now().minus(Duration.ofDays(1)))));
        scheduler.every(SECOND.multipliedBy(2), "abandoned drafts", services.staging()::releaseAbandonedDrafts);
        scheduler.every(Duration.ofMinutes(5), "leases", services.staging()::renewLeases);
        scheduler.every(
                SECOND.multipliedBy(5),
                "purging history",
                membership.onLeader(() -> services.catalog()
                        .purge()
                        .deleteOlderThan(services.now().minus(settings.get().history()), WatchedFolder.KEY_PREFIX)));
        scheduler.every(SECOND, "expiry of kept payloads", membership.onLeader(releaser::expireKept));
    }

    private void scheduleRouteTasks(TaskScheduler scheduler) {
        scheduler.everyCritical(SECOND, "paused outlets", sendRoutes::reconcile);
        scheduler.every(SECOND, "health checks", health::probeServers);
        scheduler.every(
                SECOND.multipliedBy(2),
                "dead letters",
                membership.onLeader(new DeadLetterWarning(broker.queues(), services)::update));
        scheduler.every(SECOND, "warnings", warnings::publish);
        scheduler.every(SECOND.dividedBy(2), "consumer timeouts", () -> {
            consumerTimeouts.renew();
            membership.onLeader(consumerTimeouts::expire).run();
        });
        scheduler.every(
                SECOND, "retries", membership.onLeader(() -> new RetryScheduler(services).publishDueSoon(publisher)));
        scheduler.every(SECOND, "idle transactions", membership.onLeader(transactions::expireIdle));
    }

    private void startWebServer(ConfigReloader configuration) throws IOException {
        Config.Http http = settings.get().http();
        Catalog catalog = services.catalog();
        JournalSetup journal = resources.journal();
        Supplier<Map<String, Inbox>> inboxes = () -> settings.get().inboxes().byName();
        RegisteredTokens tokens =
                new RegisteredTokens(() -> settings.get().tokens(), catalog.tokens(), services.clock());
        // Records a token's removal even if no request arrives.
        shutdown.add(new TaskScheduler(resources.tasks())).every(SECOND, "token names", tokens::refresh);
        ResumableUploadService resumableUploads = new ResumableUploadService(receive, services, inboxes);
        UploadLimiter uploadLimiter = new UploadLimiter(http.maxUploads(), health);
        PayloadApi payloads = new PayloadApi(catalog, services.staging());
        EventApi events = new EventApi(journal.pages(), catalog);
        StatusService status = new StatusService(services, reconciler, health, warnings);
        ConsoleSessions sessions = new ConsoleSessions(
                tokens, catalog.sessions(), resources.publicUrl().getScheme().equals("https"), services.clock());
        shutdown.add(WebServer.start(
                resources.port(),
                http,
                settings.get().tls(),
                List.of(
                        new CorsFilter(resources.publicUrl(), settings, resumableUploads),
                        new AuthFilter(tokens, sessions),
                        new UploadApi(
                                inboxes,
                                new UploadService(receive, services),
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
                                new OperatorService(services, commands),
                                new TerminationService(services, commands),
                                sendRoutes),
                        new NamesApi(settings, catalog.pauses()),
                        new NodeApi(status, health),
                        new ConfigApi(configuration),
                        new MetricsApi(new MetricsExporter(
                                resources.meters(),
                                status,
                                health,
                                resources.quotaManager(),
                                catalog.audits(),
                                services.warnings())),
                        new ConsolePages(sessions),
                        new ConsoleApi(
                                resources.name(),
                                settings,
                                new ConsoleOverview.OverviewBuilder(
                                        settings,
                                        catalog,
                                        resources.quotaManager(),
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
