package dev.cloakroom.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.IncomingFile;
import dev.cloakroom.routes.receive.UploadBatch;
import dev.cloakroom.routes.receive.UploadResult;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.routes.task.ManualScheduler;
import dev.cloakroom.routes.task.TaskMonitor;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.step.StreamStep;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.staging.postgres.PostgresStoreDefinition;
import dev.cloakroom.testkit.TestBroker;
import dev.cloakroom.testkit.TestDatabase;
import dev.cloakroom.xa.ConnectionPools;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The one engine of this JVM, on a real database and broker. Tests run its background tasks by hand. */
final class TestEngine {
    /** It starts in the past, because the broker compares a retry's time with the real time. */
    static final AtomicReference<Instant> NOW = new AtomicReference<>(twoDaysAgo());

    static final ManualScheduler TASKS = new ManualScheduler();
    static final InMemorySpanExporter SPANS = InMemorySpanExporter.create();
    static final TestDatabase DATABASE = TestDatabase.create();
    static final Engine ENGINE = start();
    static final EngineApi API = ENGINE.api();

    private TestEngine() {}

    static Inbox inbox(String name, StreamStep... steps) {
        return new Inbox(
                name,
                "db",
                1 << 20,
                PayloadRetention.NONE,
                true,
                true,
                false,
                Duration.ofDays(1),
                List.of(),
                Stream.of(steps)
                        .map(step -> new ConfiguredStep("test", step, Selector.ALL))
                        .toList());
    }

    /** An outlet that takes the messages of one inbox. Its first retry is an hour away. */
    static OutletSettings outlet(String inbox, OutletDefinition definition) {
        Duration hour = Duration.ofHours(1);
        OutletPolicy policy = new OutletPolicy(
                new Selector("inbox = '" + inbox + "'", SelectorFields.FOR_FILTERS),
                new RetryPolicy(Duration.ofDays(1), hour, 1, hour, 100),
                1,
                false,
                null,
                null,
                FlowPolicy.DEFAULT);
        return new OutletSettings("test", policy, definition, List.of(), definition);
    }

    static void route(List<Inbox> inboxes, List<SourceSettings> sources, Map<String, OutletSettings> outlets)
            throws Exception {
        route(inboxes, sources, outlets, AlertSettings.NONE);
    }

    static void route(
            List<Inbox> inboxes,
            List<SourceSettings> sources,
            Map<String, OutletSettings> outlets,
            AlertSettings alerts)
            throws Exception {
        Map<String, Inbox> byName = new HashMap<>();
        inboxes.forEach(inbox -> byName.put(inbox.name(), inbox));
        ENGINE.apply(new Routing(byName, sources, outlets, List.of(), Map.of(), alerts), null, () -> {});
        TASKS.run("paused outlets");
    }

    static UUID send(String inboxName, String text) {
        return send(inboxName, text, metadata -> metadata);
    }

    static UUID send(String inboxName, String text, UnaryOperator<UploadMetadata> change) {
        Inbox inbox = API.routing().get().inboxes().get(inboxName);
        IncomingFile file = new IncomingFile(
                change.apply(inbox.metadata("a.txt", null, null, Map.of())),
                new ByteArrayInputStream(text.getBytes(UTF_8)));
        UploadResult result = API.receiving()
                .uploads()
                .receive(inbox, new UploadOptions(null, null, null, null, null, null), UploadBatch.of(file));
        return ((UploadResult.Committed) result).messages().get(0).id();
    }

    static void advance(Duration time) {
        NOW.updateAndGet(now -> now.plus(time));
    }

    static Delivery delivery(UUID id) {
        return message(id).deliveries().get(0);
    }

    static Message message(UUID id) {
        return API.catalog().messages().findAll(List.of(id)).get(0);
    }

    /** Waits until the message's only delivery has made this many attempts. */
    static Delivery afterAttempts(int attempts, UUID id) {
        return await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .until(
                        () -> message(id).deliveries().get(0),
                        delivery -> delivery.attempts() == attempts
                                && (delivery.state() != State.PENDING || delivery.nextAttemptAt() != null));
    }

    private static Instant twoDaysAgo() {
        return Instant.now().minus(Duration.ofDays(2));
    }

    private static Engine start() {
        try {
            TestBroker broker = TestBroker.inMemory();
            Path data = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "engine");
            Engine engine = Engine.builder()
                    .node("test")
                    .database(new ConnectionPools(DATABASE.url(), DATABASE.user(), DATABASE.password()))
                    .broker(instance -> broker.connections())
                    .dataDisk(new DataFolderDisk(data, false, false))
                    .store("db", new StoreSettings(new PostgresStoreDefinition(), null, 0))
                    .clock(((InstantSource) NOW::get).withZone(ZoneOffset.UTC), System::nanoTime)
                    .scheduler(TASKS, new TaskMonitor(System::nanoTime))
                    .maxBrokerDelay(Duration.ZERO)
                    .openTelemetry(OpenTelemetrySdk.builder()
                            .setTracerProvider(SdkTracerProvider.builder()
                                    .addSpanProcessor(SimpleSpanProcessor.create(SPANS))
                                    .build())
                            .build())
                    .onFenced(() -> {
                        throw new AssertionError("The engine was fenced");
                    })
                    .build();
            engine.start();
            return engine;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
