package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Entry;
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

/** Tells the node's log of each cause of failed deliveries once in a while, however many it strikes, and of its end. */
public final class Troubles implements Consumer<Entry> {
    private static final Logger LOG = LoggerFactory.getLogger(Troubles.class);
    private static final Duration SILENCE = Duration.ofMinutes(15);

    /** Once an outlet has delivered again. One that fails now and then must not fill the log either. */
    private static final Duration SHORT_SILENCE = Duration.ofMinutes(1);

    /** For each outlet. Consumers choose their own codes. */
    private static final int MOST_CAUSES = 20;

    private final Map<Cause, Instant> told = new HashMap<>();
    private final Set<String> failing = ConcurrentHashMap.newKeySet();
    private final Clock clock;

    private record Cause(
            @Nullable String step,
            @Nullable String outlet,
            @Nullable String code) {}

    public Troubles(Clock clock) {
        this.clock = clock;
    }

    @Override
    public void accept(Entry step) {
        LOG.debug("{} {}: {}", step.messageId(), step.step(), step.text());
        String outlet = requireNonNullElse(step.outlet(), "");
        if (Step.ATTEMPT_FAILED.is(step) && isNews(step)) {
            failing.add(outlet);
            LOG.warn("Outlet {} fails with {}: {}", outlet, step.code(), step.text());
        } else if (Step.SUSPENDED.is(step) && isNews(step)) {
            LOG.warn(
                    "Messages are being suspended{} as {}. See cloakroom status",
                    outlet.isEmpty() ? "" : " at outlet " + outlet,
                    step.code());
        } else if (Step.DELIVERED.is(step) && failing.remove(outlet)) {
            LOG.info("Outlet {} delivers again", outlet);
        }
        if (Step.DELIVERED.is(step) && step.count("skipped") > 0) {
            LOG.warn(
                    "Outlet {} skipped {} of the rows of message {}. They are kept in a held message. See cloakroom list --state held",
                    outlet,
                    step.count("skipped"),
                    step.messageId());
        }
    }

    private synchronized boolean isNews(Entry step) {
        Instant now = clock.instant();
        told.entrySet()
                .removeIf(cause -> cause.getValue()
                        .plus(
                                cause.getKey().outlet() == null
                                                || failing.contains(
                                                        cause.getKey().outlet())
                                        ? SILENCE
                                        : SHORT_SILENCE)
                        .isBefore(now));
        return told.keySet().stream()
                                .filter(cause -> Objects.equals(cause.outlet(), step.outlet()))
                                .count()
                        < MOST_CAUSES
                && told.putIfAbsent(new Cause(step.step(), step.outlet(), step.code()), now) == null;
    }
}
