package dev.cloakroom.routes.policy;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.model.Attempt;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * The retry schedule for one run of attempts. A run ends in success or suspension, and a rule or an operator can start
 * another.
 *
 * @param period how long a run lasts. It starts at the first failure, so that time spent in a backlog does not count
 * @param attempts the maximum number of attempts in a run, including the first
 */
public record RetryPolicy(Duration period, Duration delay, double multiplier, Duration maxDelay, int attempts) {
    public static final RetryPolicy DEFAULT =
            new RetryPolicy(Duration.ofHours(24), Duration.ofSeconds(5), 2, Duration.ofMinutes(10), Integer.MAX_VALUE);

    /** The fraction of the delay that is random, so that deliveries that failed together do not all retry at once. */
    private static final double JITTER = 0.2;

    /**
     * Returns the time of the next attempt, or empty if the run is over. The last attempt is made when the period ends.
     *
     * @param requestedDelay the delay that the destination requested
     */
    public Optional<Instant> nextAttemptAt(
            Attempt failed, Duration requestedDelay, Instant now, RandomGenerator random) {
        Instant end = requireNonNullElse(failed.failingSince(), now).plus(period);
        if (failed.failures() + 1 >= attempts || !now.isBefore(end)) {
            return Optional.empty();
        }
        double maxDelayMillis = (double) maxDelay.toMillis();
        double backoff = (double) backoff(failed.failures()).toMillis();
        double millis = Math.max(
                backoff * (1 - JITTER * random.nextDouble()),
                Math.min((double) requestedDelay.toMillis(), maxDelayMillis));
        return Optional.of(Collections.min(List.of(now.plusMillis((long) millis), end)));
    }

    /** Returns the delay that follows a failure, given the number of earlier ones, without its random part. */
    public Duration backoff(int failures) {
        return Duration.ofMillis(
                (long) Math.min(delay.toMillis() * Math.pow(multiplier, failures), (double) maxDelay.toMillis()));
    }

    public boolean limitsAttempts() {
        return attempts != DEFAULT.attempts;
    }

    /** Returns how long a run lasts if each attempt fails at once. */
    public Duration runLength() {
        if (!limitsAttempts()) {
            return period;
        }
        Duration total = Duration.ZERO;
        int delays = 0;
        for (; delays < attempts - 1 && !backoff(delays).equals(backoff(delays + 1)); delays++) {
            total = total.plus(backoff(delays));
        }
        return Collections.min(List.of(period, total.plus(backoff(delays).multipliedBy(attempts - 1L - delays))));
    }
}
