package dev.cloakroom.engine;

import static dev.cloakroom.engine.TestEngine.API;
import static dev.cloakroom.engine.TestEngine.NOW;
import static dev.cloakroom.engine.TestEngine.TASKS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An outlet with an inbox of the same name. It records each request, and fails as the test says. Each test gets its own. */
final class TestDestination implements Outlet, BeforeEachCallback, AfterEachCallback {
    /** A Monday. It is in the past, because the broker compares a retry's time with the real time. */
    static final Instant START = Instant.parse("2025-03-03T12:00:00Z");

    static final RetryPolicy HOURLY =
            new RetryPolicy(Duration.ofDays(1), Duration.ofHours(1), 1, Duration.ofHours(1), Integer.MAX_VALUE);

    final String name = "outlet-" + UUID.randomUUID();
    final List<Request> requests = new CopyOnWriteArrayList<>();

    /** Returns the failure for a payload, or null. */
    volatile Function<String, DeliveryException> failures = text -> null;

    private Instant timeBefore;

    record Request(String text, Instant time, MessageMetadata message) {}

    @Override
    public void beforeEach(ExtensionContext context) {
        timeBefore = NOW.getAndSet(START);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        TestEngine.route(List.of(), List.of(), Map.of());
        API.delivering().terminations().terminateAll(new CommandScope(null, null, null, false, "test"), null);
        NOW.set(timeBefore);
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        String text = new String(payload.open().readAllBytes(), UTF_8);
        requests.add(new Request(text, NOW.get(), attempt.message()));
        DeliveryException failure = failures.apply(text);
        if (failure != null) {
            throw failure;
        }
        return Written.NON_TRANSACTIONAL.withAnswer("got " + text);
    }

    OutletSettings settings(FlowPolicy flow, RetryPolicy retry, ConfiguredStep... steps) {
        return new OutletSettings(
                "test",
                new OutletPolicy(Selector.ALL, retry, 4, false, null, null, flow),
                context -> this,
                List.of(steps),
                new Object());
    }

    void open(FlowPolicy flow, RetryPolicy retry) throws Exception {
        open(flow, retry, AlertSettings.NONE);
    }

    void open(FlowPolicy flow, RetryPolicy retry, AlertSettings alerts) throws Exception {
        TestEngine.route(List.of(TestEngine.inbox(name)), List.of(), Map.of(name, settings(flow, retry)), alerts);
    }

    /** Sends each text, with its first letter as the property {@code key}. */
    List<UUID> upload(String... texts) {
        return Stream.of(texts)
                .map(text -> TestEngine.send(
                        name, text, metadata -> metadata.withProperties(Map.of("key", text.substring(0, 1)))))
                .toList();
    }

    List<UUID> upload(int count) {
        return upload(IntStream.range(0, count).mapToObj(number -> "m" + number).toArray(String[]::new));
    }

    List<String> texts() {
        return requests.stream().map(Request::text).toList();
    }

    Status.Backlog backlog() {
        return API.monitoring().status().status().outlets().get(name);
    }

    /** Runs the background tasks until nothing is left to do at the current time. */
    void settle() {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .until(() -> {
                    boolean wasIdle = isIdle();
                    TASKS.run("retries");
                    API.delivering().dispatcher().dispatch();
                    return wasIdle && isIdle();
                });
    }

    void advance(Duration time) {
        TestEngine.advance(time);
        settle();
    }

    private boolean isIdle() {
        return API.catalog()
                                .lostPlaceholders()
                                .countExpected(List.of(name), false, NOW.get().plusSeconds(1))
                        == 0
                && API.catalog()
                        .lostPlaceholders()
                        .pendingNacks(NOW.get().plusSeconds(1), 1)
                        .isEmpty()
                && API.catalog()
                        .lostPlaceholders()
                        .findStalledKeys(NOW.get().plusSeconds(1), 1)
                        .isEmpty()
                && !API.catalog().outletFlows().hasKeysToCheck();
    }
}
