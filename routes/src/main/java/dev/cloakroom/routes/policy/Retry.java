package dev.cloakroom.routes.policy;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.sql.Attempt;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * The schedule of one run of attempts.
 *
 * @param period how long a run lasts from its first failure, so that time spent in a backlog does not count
 * @param attempts the most in a run, the first included
 */
public record Retry(Duration period, Duration delay, double multiplier, Duration maxDelay, int attempts) {
    public static final Retry DEFAULT =
            new Retry(Duration.ofHours(24), Duration.ofSeconds(5), 2, Duration.ofMinutes(10), Integer.MAX_VALUE);

    /** Deliveries that failed together come back spread over this share of the delay. */
    private static final double JITTER = 0.2;

    /**
     * When to try again after a failure, or empty if the run is over. The last attempt comes as the period ends.
     *
     * @param asked the pause that the destination asked for
     */
    public Optional<Instant> after(Attempt failed, Duration asked, Instant now, RandomGenerator random) {
        Instant end = requireNonNullElse(failed.failingSince(), now).plus(period);
        if (failed.failures() + 1 >= attempts || !now.isBefore(end)) {
            return Optional.empty();
        }
        double longest = (double) maxDelay.toMillis();
        double backoff = Math.min(delay.toMillis() * Math.pow(multiplier, failed.failures()), longest);
        double millis =
                Math.max(backoff * (1 - JITTER * random.nextDouble()), Math.min((double) asked.toMillis(), longest));
        return Optional.of(Collections.min(List.of(now.plusMillis((long) millis), end)));
    }
}
