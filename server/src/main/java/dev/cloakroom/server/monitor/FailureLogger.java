package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.sql.journal.JournalEntry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs failed deliveries, at most once per interval for each cause, and logs when an outlet recovers. */
public final class FailureLogger implements Consumer<JournalEntry> {
    private static final Logger LOG = LoggerFactory.getLogger(FailureLogger.class);
    private static final Duration LOG_INTERVAL = Duration.ofMinutes(15);

    /** Applies after an outlet has recovered, so that one that fails intermittently cannot fill the log either. */
    private static final Duration LOG_INTERVAL_AFTER_RECOVERY = Duration.ofMinutes(1);

    /** The limit for each outlet. It is needed because consumers choose their own error codes. */
    private static final int MAX_CAUSES = 20;

    private final Map<Cause, Instant> loggedAt = new HashMap<>();
    private final Set<String> failing = ConcurrentHashMap.newKeySet();
    private final Clock clock;

    private record Cause(
            @Nullable String step,
            @Nullable String outlet,
            @Nullable String code) {}

    public FailureLogger(Clock clock) {
        this.clock = clock;
    }

    @Override
    public void accept(JournalEntry step) {
        LOG.debug("{} {}: {}", step.messageId(), step.step(), step.text());
        String outlet = requireNonNullElse(step.outlet(), "");
        if (MessageEventType.ATTEMPT_FAILED.is(step) && shouldLog(step)) {
            failing.add(outlet);
            LOG.warn("Outlet {} is failing with {}: {}", outlet, step.code(), step.text());
        } else if (MessageEventType.SUSPENDED.is(step) && shouldLog(step)) {
            LOG.warn(
                    "Messages are being suspended{} with {}. See cloakroom status",
                    outlet.isEmpty() ? "" : " at outlet " + outlet,
                    step.code());
        } else if (MessageEventType.DELIVERED.is(step) && failing.remove(outlet)) {
            LOG.info("Outlet {} is delivering again", outlet);
        }
        if (MessageEventType.DELIVERED.is(step) && step.count("skipped") > 0) {
            LOG.warn(
                    "Outlet {} skipped {} of the rows of message {}. They are kept in a held message. See cloakroom list --state held",
                    outlet,
                    step.count("skipped"),
                    step.messageId());
        }
    }

    private synchronized boolean shouldLog(JournalEntry step) {
        Instant now = clock.instant();
        loggedAt.entrySet()
                .removeIf(cause -> cause.getValue()
                        .plus(
                                cause.getKey().outlet() == null
                                                || failing.contains(
                                                        cause.getKey().outlet())
                                        ? LOG_INTERVAL
                                        : LOG_INTERVAL_AFTER_RECOVERY)
                        .isBefore(now));
        return loggedAt.keySet().stream()
                                .filter(cause -> Objects.equals(cause.outlet(), step.outlet()))
                                .count()
                        < MAX_CAUSES
                && loggedAt.putIfAbsent(new Cause(step.step(), step.outlet(), step.code()), now) == null;
    }
}
