package dev.cloakroom.notifier;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.journal.JournalRetention;
import dev.cloakroom.journal.Spans;
import dev.cloakroom.journal.Tracer;
import dev.cloakroom.notifier.ack.ConsumerAckService;
import dev.cloakroom.notifier.ack.ConsumerReplyRoute;
import dev.cloakroom.notifier.ack.ConsumerTimeoutService;
import dev.cloakroom.notifier.ack.PlaceholderPoller;
import dev.cloakroom.notifier.operator.CommandPlanner;
import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.notifier.operator.DeliveryCommands;
import dev.cloakroom.notifier.operator.OperatorService;
import dev.cloakroom.notifier.operator.TerminationService;
import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.notifier.repair.QueueReconciler;
import dev.cloakroom.notifier.rule.NackRuleEngine;
import dev.cloakroom.notifier.rule.Rule;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.flow.FlowController;
import dev.cloakroom.routes.flow.RateLimiter;
import dev.cloakroom.routes.flow.WaitingDispatcher;
import dev.cloakroom.routes.jms.CamelSetup;
import dev.cloakroom.routes.jms.InternalQueueFactory;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.routes.receive.ArrivalRecorder;
import dev.cloakroom.routes.receive.DraftWriterFactory;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.IncomingFile;
import dev.cloakroom.routes.receive.MessageCommitter;
import dev.cloakroom.routes.receive.ReceiveRoute;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.routes.receive.UploadRegistry;
import dev.cloakroom.routes.receive.UploadResult;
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
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.spi.step.StreamStep;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.staging.LayeredStore;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.testkit.TestBroker;
import dev.cloakroom.testkit.TestDatabase;
import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.NodeInstanceId;
import dev.cloakroom.xa.XaCoordinator;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * All routes, on a real PostgreSQL and Artemis. Tests share them, since a JVM can have only one coordinator. No background
 * task runs. An outlet takes the messages whose name contains its own.
 */
final class TestRoutes implements AfterEachCallback {
    static final TestRoutes SHARED = start();

    static final String STORE = "db";
    static final String CONSUMER_QUEUE = "orders";

    final MovableClock clock = new MovableClock();
    final TestDatabase database = TestDatabase.create();
    final TestBroker broker = TestBroker.inMemory();
    final List<Rule> rules = new CopyOnWriteArrayList<>();
    final ConsumerTimeouts timeouts = new ConsumerTimeouts(Duration.ofMinutes(10), Duration.ofMinutes(2));
    final RetryScheduler retries;
    final PayloadReleaser releaser;
    final ConsumerAckService acks;
    final ConsumerTimeoutService consumerTimeouts;
    final OperatorService operator;
    final TerminationService terminations;
    final QueueReconciler reconciler;
    final SourceReceiver sources;

    private final Map<String, Outlet> behaviours = new ConcurrentHashMap<>();
    private final List<JournalEntry> committedSteps = new CopyOnWriteArrayList<>();
    private final Catalog catalog;
    private final PayloadStore store;
    private final UploadService uploads;

    private TestRoutes() throws Exception {
        NodeInstanceId node = NodeInstanceId.ofThisProcess("test");
        ConnectionPools pools = new ConnectionPools(database.url(), database.user(), database.password());
        DataSource plain = pools.autoCommit(4);
        Schema.migrate(plain);
        // The database chooses a partition of the journal by its own time.
        new JournalRetention(JdbiFactory.create(plain), Duration.ofDays(1), Clock.systemUTC()).prepare();
        new NodeDao(JdbiFactory.create(plain)).join(node.id(), "test");
        XaCoordinator coordinator = new XaCoordinator(node, pools.autoCommit(2), () -> {});
        DataSource enlisted = pools.enlisted(coordinator);
        catalog = Catalog.open(plain, enlisted, "test");
        store = new PostgresStore(pools.unsynced(2), enlisted, 1 << 16);
        Staging staging = new Staging(
                Map.of(STORE, new LayeredStore(store, store, false)),
                catalog,
                new QuotaManager(Map.of(), QuotaManager.Limit.NONE, Map::of, catalog.quotas()),
                node,
                () -> {},
                clock);

        OutletPolicies outlets = new OutletPolicies(Map.of(
                "first", policy("first", false, null, null),
                "second", policy("second", false, null, null),
                "ordered", policy("ordered", true, null, null),
                "workers", policy("workers", false, timeouts, CONSUMER_QUEUE)));
        Supplier<OutletPolicies> policies = () -> outlets;
        catalog.nodes().recordOutlets(node.id(), outlets.names(), null);

        LongSupplier ticker = System::nanoTime;
        Tracer tracer = new Tracer(new EventDao(JdbiFactory.create(plain), "test"), clock, ticker);
        MessageEventRecorder steps =
                new MessageEventRecorder(coordinator, catalog.events(), tracer, committedSteps::add, clock);
        BrokerConnections connections = new BrokerConnections(broker.connections(), coordinator);
        CamelContext camel = CamelSetup.context(coordinator, connections);
        Publisher publisher = new Publisher(coordinator, connections, clock);
        InternalQueueFactory queues = new InternalQueueFactory(coordinator, catalog.events(), clock, ticker);

        WaitingDispatcher dispatcher = new WaitingDispatcher(coordinator, catalog, policies, publisher, clock);
        DeliveryCreator creator = new DeliveryCreator(coordinator, catalog, policies, dispatcher, steps, clock);
        retries = new RetryScheduler(coordinator, catalog, publisher, clock, Duration.ofMillis(1));
        OutcomeRecorder outcomes = new OutcomeRecorder(coordinator, catalog, policies, retries, steps, clock);
        CrashLoopGuard guard = new CrashLoopGuard(catalog.runningAttempts(), node.id(), clock);
        PlaceholderFactory placeholders = new PlaceholderFactory(URI.create("http://127.0.0.1:8750"), clock);
        OutboundPayloadFactory payloads = new OutboundPayloadFactory(
                catalog,
                staging,
                tracer,
                placeholders,
                new HeldMessageFactory(coordinator, catalog, staging, steps, clock),
                ticker);
        AttemptRunner runner = new AttemptRunner(catalog, payloads, placeholders, steps, Spans.NONE, clock);
        FlowController flow = new FlowController(catalog, new RateLimiter(catalog, clock), dispatcher, clock);
        SendRouteManager sendRoutes = new SendRouteManager(
                camel,
                new SendRouteFactory(queues, runner, flow, guard, outcomes, publisher),
                coordinator,
                catalog,
                policies,
                clock);

        UploadRegistry registry = new UploadRegistry(coordinator, catalog, clock);
        ReceiveRoute receive = new ReceiveRoute(
                camel,
                new MessageCommitter(
                        coordinator,
                        catalog,
                        staging,
                        policies,
                        creator,
                        new ArrivalRecorder(List::of, catalog.expectations()),
                        steps,
                        clock),
                publisher);
        uploads = new UploadService(
                receive,
                registry,
                new DraftWriterFactory(
                        staging,
                        catalog.clientTransactions(),
                        new EventDao(JdbiFactory.create(plain), "test"),
                        tracer,
                        Spans.NONE,
                        clock,
                        ticker));
        sources = new SourceReceiver(uploads, registry, catalog, guard.gate(), clock);

        releaser = new PayloadReleaser(coordinator, catalog.claims(), staging, steps, new NodeWarnings(), clock);
        DeliveryCommands commands = new DeliveryCommands(catalog, creator, retries, publisher, releaser, steps, clock);
        CommandPlanner planner = new CommandPlanner(catalog, policies, commands, clock);
        operator = new OperatorService(coordinator, catalog, planner);
        terminations = new TerminationService(coordinator, catalog, planner);
        NackRuleEngine ruleEngine = new NackRuleEngine(() -> rules, catalog, commands, clock);
        acks = new ConsumerAckService(coordinator, catalog, policies, outcomes, publisher);
        consumerTimeouts = new ConsumerTimeoutService(coordinator, catalog, policies, acks, clock);
        reconciler = new QueueReconciler(
                coordinator,
                catalog,
                policies,
                new QueueAdmin(broker.connections(), QueueAdmin.AddressConfigurer.NONE),
                publisher,
                releaser,
                ruleEngine,
                clock);

        reconciler.createQueues();
        camel.addRoutes(receive);
        camel.addRoutes(new ConsumerReplyRoute(queues, acks, (token, outlet) -> !"stranger".equals(token)));
        camel.addRoutes(new NotifierRoute(queues, catalog, ruleEngine, releaser, creator, publisher, steps, clock));
        for (String name : outlets.names()) {
            sendRoutes.open(
                    name,
                    (attempt, payload) ->
                            behaviours.getOrDefault(name, TestRoutes::succeed).send(attempt, payload),
                    () -> {});
        }
        camel.start();
        sendRoutes.reconcile();
    }

    /** Terminates what the test has left, and fails if any bytes stay in the store after that. */
    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        rules.clear();
        behaviours.clear();
        for (String id : database.query("SELECT id FROM cloakroom.payload WHERE state = 'staged'")) {
            try {
                terminations.terminate(UUID.fromString(id), scope(null), null);
            } catch (ProblemException e) {
                // It is delivered, and the notifier has not yet taken its ACK.
                assertThat(e.is(ErrorCode.WRONG_STATE)).isTrue();
            }
        }
        eventually().untilAsserted(() -> assertThat(storedAfterDeletions()).isEmpty());
        broker.server().locateQueue(CONSUMER_QUEUE).deleteAllReferences();
    }

    void setOutlet(String name, Outlet behaviour) {
        behaviours.put(name, behaviour);
    }

    /** Makes each attempt at the outlet fail permanently. */
    void breakOutlet(String name, String code) {
        setOutlet(name, (attempt, payload) -> {
            throw DeliveryException.permanent(code, "It is broken.");
        });
    }

    void fixOutlet(String name) {
        behaviours.remove(name);
    }

    /** Returns an inbox that takes up to 100 bytes. */
    static Inbox inbox(PayloadRetention keep, StreamStep... steps) {
        return new Inbox(
                "in",
                STORE,
                100,
                keep,
                true,
                true,
                false,
                Duration.ofDays(1),
                List.of(),
                Stream.of(steps)
                        .map(step -> new ConfiguredStep("test", step, Selector.ALL))
                        .toList());
    }

    /** Sends a message with the content {@code hello}. */
    UUID send(String name) {
        return send(inbox(PayloadRetention.NONE), name).get(0);
    }

    /** Commits one message for each name, all together. */
    List<UUID> send(Inbox inbox, String... names) {
        Queue<String> remaining = new ArrayDeque<>(List.of(names));
        UploadResult result = uploads.receive(
                inbox,
                UploadOptions.forSourceFile(null, null),
                () -> Optional.ofNullable(remaining.poll())
                        .map(name -> new IncomingFile(
                                inbox.metadata(name, "acme", null, Map.of("region", "eu")),
                                new ByteArrayInputStream("hello".getBytes(UTF_8)))));
        return ((UploadResult.Committed) result)
                .messages().stream().map(Message::id).toList();
    }

    /** Sends a message that its broken outlet suspends, and waits until the rules have seen the NACK. */
    UUID sendAndAwaitNack(String name) {
        UUID id = send(name);
        awaitNackHandled(id, 1);
        return id;
    }

    Message message(UUID id) {
        return catalog.messages().find(id).orElseThrow();
    }

    /** Returns the only delivery of a message. */
    Delivery delivery(UUID id) {
        assertThat(message(id).deliveries()).hasSize(1);
        return message(id).deliveries().get(0);
    }

    /** Returns the steps that the journal has for a message. */
    List<String> history(UUID id) {
        return database.query(
                "SELECT step FROM cloakroom.event WHERE message_id = '" + id + "' ORDER BY place, serial");
    }

    /** Waits until a step of the message has been committed this many times. */
    void awaitStep(UUID id, String step, int times) {
        eventually()
                .untilAsserted(() -> assertThat(committedSteps)
                        .filteredOn(entry -> id.equals(entry.messageId()) && step.equals(entry.step()))
                        .hasSize(times));
    }

    /** Waits until the notifier has taken an ACK of the message. */
    void awaitAck(UUID id) {
        awaitStep(id, "ACK", 1);
    }

    /** Waits until the message has been suspended this many times, and the rules have seen each NACK. */
    void awaitNackHandled(UUID id, int suspensions) {
        awaitStep(id, "suspended", suspensions);
        eventually()
                .until(() -> database.query(
                                "SELECT id FROM cloakroom.delivery WHERE nack_pending AND message = '" + id + "'")
                        .isEmpty());
    }

    /** Moves the clock, and publishes the retries that are then due. */
    void advance(Duration time) {
        clock.advance(time);
        retries.publishDueSoon();
    }

    /** Deletes the released payloads, and returns the ids that the store still has. */
    List<UUID> storedAfterDeletions() throws IOException {
        releaser.deleteReleased(STORE);
        try (Stream<UUID> ids = store.ids()) {
            return ids.toList();
        }
    }

    static CommandScope scope(String outlet) {
        return new CommandScope(outlet, null, null, false, "ann");
    }

    static ConditionFactory eventually() {
        return await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    private static Outlet.Result succeed(Attempt attempt, Payload payload) {
        return attempt.outlet().equals("workers")
                ? new Outlet.Forwarded(CONSUMER_QUEUE)
                : Outlet.Written.NON_TRANSACTIONAL;
    }

    /** A run has two attempts, at most a minute apart. */
    PlaceholderPoller newPoller() {
        OutletPolicies workers =
                new OutletPolicies(Map.of("workers", policy("workers", false, timeouts, CONSUMER_QUEUE)));
        return new PlaceholderPoller(broker.connections(), catalog, () -> workers, clock);
    }

    private static OutletPolicy policy(String name, boolean ordered, ConsumerTimeouts timeouts, String queue) {
        return new OutletPolicy(
                new Selector("name LIKE '%" + name + "%'", SelectorFields.FOR_FILTERS),
                new RetryPolicy(Duration.ofDays(1), Duration.ofMinutes(1), 1, Duration.ofMinutes(1), 2),
                1,
                ordered,
                timeouts,
                queue,
                FlowPolicy.DEFAULT);
    }

    private static TestRoutes start() {
        try {
            return new TestRoutes();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
