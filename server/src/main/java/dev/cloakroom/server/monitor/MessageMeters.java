package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.report.TrafficDao.Endpoint;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Counts and times this node's uploads and deliveries. Inbox and outlet labels come only from the configuration. */
public final class MessageMeters implements Consumer<JournalEntry> {
    private static final Duration[] BUCKETS = LongStream.of(
                    10, 50, 250, 1_000, 5_000, 30_000, 120_000, 600_000, 3_600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Map<Endpoint, Meters> metersByEndpoint = new ConcurrentHashMap<>();

    /** Registers each meter at zero, so that Prometheus sees its first increase. */
    public MessageMeters(MeterRegistry registry, Collection<String> inboxes, Collection<String> outlets) {
        this.registry = registry;
        inboxes.forEach(inbox -> meters(new Endpoint(true, inbox)));
        outlets.forEach(outlet -> {
            meters(new Endpoint(false, outlet));
            failures(outlet);
        });
    }

    private record Meters(Counter messages, Counter bytes, Timer duration) {}

    @Override
    public void accept(JournalEntry step) {
        Duration elapsed = Duration.ofMillis(requireNonNullElse(step.durationMs(), 0L));
        TrafficSample.of(step).ifPresent(sample -> {
            Meters meters = meters(sample.endpoint());
            meters.messages().increment();
            meters.bytes().increment((double) sample.amount().bytes());
            meters.duration().record(elapsed);
        });
        if (MessageEventType.ATTEMPT_FAILED.is(step)) {
            failures(requireNonNull(step.outlet())).record(elapsed);
        }
    }

    private Meters meters(Endpoint endpoint) {
        return metersByEndpoint.computeIfAbsent(endpoint, first -> {
            MessageEventType step = endpoint.isInbox() ? MessageEventType.RECEIVED : MessageEventType.DELIVERED;
            String[] label = {endpoint.isInbox() ? "inbox" : "outlet", endpoint.name()};
            return new Meters(
                    Counter.builder("cloakroom." + step + ".messages")
                            .description("Messages that this node has " + step)
                            .tags(label)
                            .register(registry),
                    Counter.builder("cloakroom." + step + ".bytes")
                            .description("Bytes of the messages that this node has " + step)
                            .tags(label)
                            .register(registry),
                    duration(step, endpoint));
        });
    }

    private Timer failures(String outlet) {
        return duration(MessageEventType.ATTEMPT_FAILED, new Endpoint(false, outlet));
    }

    private Timer duration(MessageEventType step, Endpoint endpoint) {
        return Timer.builder("cloakroom.step")
                .description("How long uploads, deliveries and failed attempts take")
                .tags(
                        "step",
                        step.toString(),
                        "inbox",
                        endpoint.isInbox() ? endpoint.name() : "",
                        "outlet",
                        endpoint.isInbox() ? "" : endpoint.name())
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
