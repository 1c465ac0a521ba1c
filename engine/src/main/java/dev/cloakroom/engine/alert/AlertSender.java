package dev.cloakroom.engine.alert;

import dev.cloakroom.engine.settings.AlertChannel;
import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.AlertTestResult;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.alert.AlertDao;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Sends the stored events to their receivers until each is accepted. A receiver that is down delays no other. */
public final class AlertSender {
    private static final Duration MAX_DELAY = Duration.ofSeconds(30);

    /** A receiver that is missing for a short time, as during a change of the configuration, keeps its events. */
    private static final Duration REMOVED_RECEIVER_GRACE = Duration.ofHours(1);

    private final Supplier<Routing> routing;
    private final AlertDao alerts;
    private final Warnings warnings;
    private final URI nodeUrl;
    private final Clock clock;
    private final Map<String, CompletableFuture<Backoff>> rounds = new HashMap<>();

    /** When a receiver is tried next, after this many failures in a row. */
    private record Backoff(int failures, Instant until) {
        static final Backoff NONE = new Backoff(0, Instant.MIN);
    }

    public AlertSender(Supplier<Routing> routing, AlertDao alerts, Warnings warnings, URI nodeUrl, Clock clock) {
        this.routing = routing;
        this.alerts = alerts;
        this.warnings = warnings;
        this.nodeUrl = nodeUrl;
        this.clock = clock;
    }

    /** Starts sending to each receiver that has events, and returns. Only one thread may call it. */
    public void sendPending() {
        for (String name : alerts.receiversWithEvents()) {
            AlertSettings.Receiver receiver = routing.get().alerts().receivers().get(name);
            CompletableFuture<Backoff> last =
                    rounds.getOrDefault(name, CompletableFuture.completedFuture(Backoff.NONE));
            if (receiver == null) {
                alerts.discard(name, clock.instant().minus(REMOVED_RECEIVER_GRACE));
                warnings.clear(warningKey(name));
            } else if (last.isDone()) {
                Backoff backoff = last.isCompletedExceptionally() ? Backoff.NONE : last.join();
                if (!backoff.until().isAfter(clock.instant())) {
                    rounds.put(name, TimeLimiter.start(() -> sendAll(name, receiver.channel(), backoff.failures())));
                }
            }
        }
    }

    /** Sends a sample from this node, without storing it. */
    public AlertTestResult test(String name) {
        Map<String, AlertSettings.Receiver> receivers = routing.get().alerts().receivers();
        AlertSettings.Receiver receiver = receivers.get(name);
        if (receiver == null) {
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "There is no alert receiver named " + Json.write(name) + ". "
                            + (receivers.isEmpty()
                                    ? "The configuration has no alerts section."
                                    : "The receivers are: " + String.join(", ", receivers.keySet()) + "."));
        }
        Instant now = clock.instant();
        try {
            receiver.channel()
                    .send(new AlertDao.AlertEvent(
                            Ids.next(),
                            now,
                            new Alert(
                                    "test",
                                    "firing",
                                    name,
                                    "This is a test of the alert receiver " + name + ". Nothing is wrong.",
                                    1,
                                    URI.create(nodeUrl + "/#/" + AlertCondition.OVERVIEW),
                                    now)));
            return new AlertTestResult(name, true, "It has accepted a sample.");
        } catch (IOException e) {
            return new AlertTestResult(name, false, e.getMessage() + ".");
        }
    }

    private Backoff sendAll(String name, AlertChannel channel, int earlierFailures) {
        for (Optional<AlertDao.AlertEvent> next = alerts.next(name); next.isPresent(); next = alerts.next(name)) {
            try {
                channel.send(next.get());
            } catch (IOException | RuntimeException e) {
                alerts.markFailed(name, next.get().id());
                warnings.raise(
                        warningKey(name),
                        "Alerts cannot be sent to " + name + ", and are kept until they can. "
                                + (e instanceof IOException
                                        ? e.getMessage()
                                        : "It failed with " + e.getClass().getSimpleName())
                                + ".");
                return new Backoff(
                        earlierFailures + 1,
                        clock.instant().plusSeconds(Math.min(MAX_DELAY.toSeconds(), 1L + earlierFailures)));
            }
            alerts.markSent(name, next.get().id());
        }
        warnings.clear(warningKey(name));
        return Backoff.NONE;
    }

    private static String warningKey(String receiver) {
        return "alert receiver " + receiver;
    }
}
