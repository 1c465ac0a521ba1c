package dev.cloakroom.engine;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.backup.BackupService;
import dev.cloakroom.engine.backup.RestoredCatalog;
import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.cluster.OutdatedSettingsCheck;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.outlet.OutletManager;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.source.SourceManager;
import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.engine.status.StatusService;
import dev.cloakroom.engine.status.WarningReporter;
import dev.cloakroom.notifier.NotifierRoute;
import dev.cloakroom.notifier.ack.ConsumerAckService;
import dev.cloakroom.notifier.ack.ConsumerReplyRoute;
import dev.cloakroom.notifier.ack.ConsumerTimeoutService;
import dev.cloakroom.notifier.ack.PlaceholderPoller;
import dev.cloakroom.notifier.operator.CommandPlanner;
import dev.cloakroom.notifier.operator.DeliveryCommands;
import dev.cloakroom.notifier.operator.ErasureService;
import dev.cloakroom.notifier.operator.OperatorService;
import dev.cloakroom.notifier.operator.TerminationService;
import dev.cloakroom.notifier.reference.ReferenceService;
import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.notifier.repair.QueueReconciler;
import dev.cloakroom.notifier.rule.NackRuleEngine;
import dev.cloakroom.routes.flow.FlowController;
import dev.cloakroom.routes.flow.RateLimiter;
import dev.cloakroom.routes.flow.WaitingDispatcher;
import dev.cloakroom.routes.jms.CamelSetup;
import dev.cloakroom.routes.jms.InternalQueueFactory;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.receive.ArrivalRecorder;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.routes.receive.DraftWriterFactory;
import dev.cloakroom.routes.receive.FileUploadService;
import dev.cloakroom.routes.receive.MessageCommitter;
import dev.cloakroom.routes.receive.ReceiveRoute;
import dev.cloakroom.routes.receive.ResumableUploadService;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.routes.receive.UploadRegistry;
import dev.cloakroom.routes.receive.UploadService;
import dev.cloakroom.routes.send.AttemptRunner;
import dev.cloakroom.routes.send.CrashLoopGuard;
import dev.cloakroom.routes.send.DeliveryCreator;
import dev.cloakroom.routes.send.HeldMessageFactory;
import dev.cloakroom.routes.send.OutboundPayloadFactory;
import dev.cloakroom.routes.send.OutcomeRecorder;
import dev.cloakroom.routes.send.PlaceholderFactory;
import dev.cloakroom.routes.send.RetryScheduler;
import dev.cloakroom.routes.send.SendRouteFactory;
import dev.cloakroom.routes.send.SendRouteManager;
import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.backup.RestoreDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Constructs an engine's routes and services, and starts them. They stop in reverse order of their start. */
final class EngineAssembler {
    private static final Logger LOG = LoggerFactory.getLogger(EngineAssembler.class);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final String BROKER_FAILURE = "The broker cannot be used";

    private final EngineBuilder settings;
    private final ShutdownStack shutdown;
    private final Clock clock;
    private final LongSupplier ticker;
    private final NodeWarnings warnings = new NodeWarnings();
    private final List<Consumer<JournalEntry>> stepListeners = new CopyOnWriteArrayList<>();
    private final BasicPluginContext.Environment environment;

    private final EngineStorageAssembler storage;
    private final ClusterMembership membership;
    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final Staging staging;
    private final Supplier<OutletPolicies> policies;

    private final Broker broker;
    private final QueueAdmin queueAdmin;
    private final BrokerConnections connections;
    private final PlaceholderPoller poller;
    private final CamelContext camel;

    private final MessageEventRecorder steps;
    private final Publisher publisher;
    private final InternalQueueFactory queues;
    private final WaitingDispatcher dispatcher;
    private final DeliveryCreator creator;
    private final RetryScheduler retries;
    private final PayloadReleaser releaser;
    private final DeliveryCommands commands;
    private final NackRuleEngine rules;
    private final CrashLoopGuard crashLoops;
    private final UploadRegistry uploadRegistry;

    /** Opens the storage, connects to the broker, and constructs what several routes share. */
    EngineAssembler(EngineBuilder settings, ShutdownStack shutdown) throws Exception {
        this.settings = settings;
        this.shutdown = shutdown;
        // The API shows times to the millisecond.
        clock = Clock.tick(settings.clock, Duration.ofMillis(1));
        ticker = settings.ticker;
        String node = requireNonNull(settings.node, "The engine needs a node name");
        environment = new BasicPluginContext.Environment(node, clock, settings.scheduler, warnings);

        storage = EngineStorageAssembler.open(settings, environment, shutdown);
        membership = storage.membership();
        coordinator = storage.coordinator();
        catalog = storage.catalog();
        staging = storage.staging();
        policies = storage.routing()::policies;

        broker = shutdown.add(requireNonNull(settings.broker, "The engine needs a broker"));
        ActiveMQConnectionFactory factory = shutdown.addUnlessInUse(broker.connect(membership.instanceId()));
        // No prefetch: a consumer that is busy with a large payload must not hold a placeholder that another could
        // take.
        factory.setConsumerWindowSize(0);
        // An automatic reconnect would continue a transaction that the broker has forgotten.
        factory.setReconnectAttempts(0);
        queueAdmin = shutdown.add(new QueueAdmin(factory, broker.addressConfigurer(factory)));
        ShutdownStack.runStartStep(BROKER_FAILURE, () -> {
            new RestoredCatalog(catalog.restores()).requireOwnBroker(queueAdmin);
            return true;
        });
        membership.requireSameIdentities(
                "broker", Map.of("broker", ShutdownStack.runStartStep(BROKER_FAILURE, queueAdmin::identity)));
        connections = shutdown.addUnlessInUse(new BrokerConnections(factory, coordinator));
        poller = shutdown.add(new PlaceholderPoller(factory, catalog, policies, clock));
        camel = CamelSetup.context(coordinator, connections);

        steps = new MessageEventRecorder(
                coordinator,
                catalog.events(),
                storage.journal().tracer(),
                step -> stepListeners.forEach(listener -> listener.accept(step)),
                clock);
        publisher = new Publisher(coordinator, connections, clock);
        queues = new InternalQueueFactory(coordinator, catalog.events(), clock, ticker);
        dispatcher = new WaitingDispatcher(coordinator, catalog, policies, publisher, clock);
        creator = new DeliveryCreator(coordinator, catalog, policies, dispatcher, steps, clock);
        retries = new RetryScheduler(coordinator, catalog, publisher, clock, settings.maxBrokerDelay);
        releaser = new PayloadReleaser(coordinator, catalog.claims(), staging, steps, warnings, clock);
        commands = new DeliveryCommands(catalog, creator, retries, publisher, releaser, steps, clock);
        rules = new NackRuleEngine(() -> storage.routing().get().rules(), catalog, commands, clock);
        crashLoops = shutdown.add(new CrashLoopGuard(
                catalog.runningAttempts(), membership.instanceId().id(), clock));
        uploadRegistry = new UploadRegistry(coordinator, catalog, clock);
    }

    Engine assemble() throws Exception {
        QueueReconciler reconciler =
                new QueueReconciler(coordinator, catalog, policies, queueAdmin, publisher, releaser, rules, clock);
        EngineApi.Monitoring monitoring = monitoring(reconciler);
        AlertAssembler alerts = new AlertAssembler(settings, storage, environment, monitoring.health());
        EngineApi api = new EngineApi(
                storage.routing(),
                catalog,
                staging,
                storage.quotas(),
                storage.journal(),
                receiving(),
                delivering(),
                monitoring,
                alerts.api(),
                new BackupService(
                        catalog,
                        requireNonNull(settings.database).withoutTimeout(),
                        staging.stores(),
                        storage.journal().audit(),
                        clock));
        if (ShutdownStack.runStartStep(BROKER_FAILURE, reconciler::createQueues)
                && catalog.restores().progress() == RestoreDao.Progress.NONE) {
            LOG.warn(
                    "The broker has lost its queues, so pending deliveries have no placeholders. Run cloakroom check --repair");
        }
        RoutingReloader routingReloader = new RoutingReloader(
                storage.routing(),
                queueAdmin,
                shutdown.add(api.delivering().outlets()),
                catalog,
                membership.instanceId().id(),
                clock);
        return new Engine(
                api, routingReloader, stepListeners, () -> start(api, routingReloader, alerts, reconciler), shutdown);
    }

    private EngineApi.Receiving receiving() throws Exception {
        DraftWriterFactory writers = new DraftWriterFactory(
                staging,
                catalog.clientTransactions(),
                storage.journal().events(),
                storage.journal().tracer(),
                settings.spans,
                clock,
                ticker);
        ArrivalRecorder arrivals =
                new ArrivalRecorder(() -> storage.routing().get().alerts().expectations(), catalog.expectations());
        ReceiveRoute route = new ReceiveRoute(
                camel,
                new MessageCommitter(coordinator, catalog, staging, policies, creator, arrivals, steps, clock),
                publisher);
        camel.addRoutes(route);
        ReferenceService references = new ReferenceService(coordinator, catalog, releaser, steps, clock);
        UploadService uploads = new UploadService(route, uploadRegistry, writers);
        ResumableUploadService resumables = new ResumableUploadService(
                route,
                uploads,
                uploadRegistry,
                writers,
                staging,
                () -> storage.routing().get().inboxes(),
                ticker);
        return new EngineApi.Receiving(
                uploads,
                resumables,
                new FileUploadService(
                        route, uploadRegistry, writers, resumables, coordinator, catalog.senderFiles(), ticker),
                new ClientTransactions(route, coordinator, catalog, staging, references::settle, clock),
                references);
    }

    private EngineApi.Delivering delivering() throws Exception {
        PlaceholderFactory placeholders = new PlaceholderFactory(settings.publicUrl, clock);
        HeldMessageFactory heldMessages = new HeldMessageFactory(coordinator, catalog, staging, steps, clock);
        OutboundPayloadFactory payloads = new OutboundPayloadFactory(
                catalog, staging, storage.journal().tracer(), placeholders, heldMessages, ticker);
        OutcomeRecorder outcomes = new OutcomeRecorder(coordinator, catalog, policies, retries, steps, clock);
        RateLimiter limiter = new RateLimiter(catalog, clock);
        SendRouteFactory sendRoutes = new SendRouteFactory(
                queues,
                new AttemptRunner(catalog, payloads, placeholders, steps, settings.spans, clock),
                new FlowController(catalog, limiter, dispatcher, clock),
                crashLoops,
                outcomes,
                publisher);
        ConsumerAckService acks = new ConsumerAckService(coordinator, catalog, policies, outcomes, publisher);
        CommandPlanner planner = new CommandPlanner(catalog, policies, commands, clock);
        camel.addRoutes(new ConsumerReplyRoute(queues, acks, broker::mayAcknowledge));
        camel.addRoutes(new NotifierRoute(queues, catalog, rules, releaser, creator, publisher, steps, clock));
        SendRouteManager routeManager = new SendRouteManager(camel, sendRoutes, coordinator, catalog, policies, clock);
        return new EngineApi.Delivering(
                acks,
                poller,
                new ConsumerTimeoutService(coordinator, catalog, policies, acks, clock),
                new OperatorService(coordinator, catalog, planner),
                new TerminationService(coordinator, catalog, planner),
                new ErasureService(coordinator, catalog, planner),
                routeManager,
                new OutletManager(routeManager, limiter, settings.spans, environment, storage.outletResources()),
                dispatcher);
    }

    private EngineApi.Monitoring monitoring(QueueReconciler reconciler) {
        HealthChecker health = new HealthChecker(
                catalog.status(), staging.stores(), policies, queueAdmin, connections, settings.taskMonitor);
        WarningReporter reporter = new WarningReporter(
                environment.node(), membership.instanceId().id(), catalog.nodes(), warnings, settings.taskMonitor);
        return new EngineApi.Monitoring(
                health,
                new StatusService(catalog, staging, policies, reconciler, health, reporter, clock),
                warnings,
                reporter);
    }

    private void start(
            EngineApi api, RoutingReloader routingReloader, AlertAssembler alerts, QueueReconciler reconciler)
            throws Exception {
        shutdown.add(coordinator.recovery()).scan();
        EngineTasks background = new EngineTasks(storage, api, warnings, clock);
        background.scheduleForStores(shutdown.add(settings.scheduler.newGroup()), releaser, settings.history);
        shutdown.add(camel).start();
        new RestoredCatalog(catalog.restores()).finish(api.receiving().transactions(), reconciler);
        api.delivering().sendRoutes().reconcile();

        OutdatedSettingsCheck outdated = new OutdatedSettingsCheck(
                storage.routing(),
                catalog.nodes(),
                membership.instanceId().id(),
                settings.checkCentralRouting != null,
                warnings);
        outdated.run();
        SourceReceiver receiver =
                new SourceReceiver(api.receiving().uploads(), uploadRegistry, catalog, crashLoops.gate(), clock);
        SourceManager sources = shutdown.add(
                new SourceManager(storage.routing(), receiver, membership, environment, catalog.sourceFiles()));
        membership.onLeader(sources::startNewSources).run();

        TaskGroup tasks = shutdown.add(settings.scheduler.newGroup());
        tasks.every(SECOND, "sources", membership.onLeader(sources::startNewSources));
        tasks.every(SECOND.dividedBy(2), "outdated settings", outdated::run);
        tasks.every(
                Duration.ofMinutes(1),
                "removed outlets",
                membership.onLeader(routingReloader::suspendDeliveriesWithoutOutlet));
        background.scheduleForRoutes(tasks, queueAdmin, retries);
        alerts.schedule(tasks);
    }
}
