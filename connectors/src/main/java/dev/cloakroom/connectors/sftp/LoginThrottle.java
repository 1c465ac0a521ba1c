package dev.cloakroom.connectors.sftp;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Limits the rate of failed logins, no matter how many deliveries are waiting. After a few failures, servers lock the
 * account or ban the host.
 */
final class LoginThrottle {
    private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LATER_PAUSE = Duration.ofMinutes(15);

    /** Logins run in parallel for this long after one was accepted, and otherwise one at a time. */
    private static final Duration PARALLEL_LOGIN_WINDOW = Duration.ofSeconds(2);

    private final Clock clock;
    private final Duration timeout;
    private final ReentrantLock singleLogin = new ReentrantLock(true);
    private Instant parallelUntil = Instant.MIN;
    private Instant pausedUntil = Instant.MIN;
    private boolean wasRejected;
    private boolean wasRetriedEarly;

    /** The timeout limits the wait for another thread's login. */
    LoginThrottle(Clock clock, Duration timeout) {
        this.clock = clock;
        this.timeout = timeout;
    }

    /** Thrown while logins are paused. */
    static final class PausedException extends Exception {
        private static final long serialVersionUID = 1;

        private final Instant until;

        private PausedException(Instant until) {
            this.until = until;
        }

        Instant until() {
            return until.truncatedTo(ChronoUnit.SECONDS);
        }
    }

    /** Allows one login. The thread that acquired it closes it. */
    final class Permit implements AutoCloseable {
        void recordSuccess() {
            synchronized (LoginThrottle.this) {
                parallelUntil = clock.instant().plus(PARALLEL_LOGIN_WINDOW);
                pausedUntil = Instant.MIN;
                wasRejected = false;
            }
        }

        void recordFailure() {
            synchronized (LoginThrottle.this) {
                parallelUntil = Instant.MIN;
                pausedUntil = clock.instant().plus(wasRejected ? LATER_PAUSE : FIRST_PAUSE);
                wasRejected = true;
            }
        }

        @Override
        public void close() {
            if (singleLogin.isHeldByCurrentThread()) {
                singleLogin.unlock();
            }
        }
    }

    /**
     * Returns a permit for one login. During each pause, one login is allowed early if it is for a retried delivery.
     */
    Permit acquire(boolean isRetry) throws PausedException, TimeoutException, InterruptedException {
        if (!singleLogin.tryLock(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new TimeoutException();
        }
        synchronized (this) {
            Instant now = clock.instant();
            boolean isEarly = now.isBefore(pausedUntil);
            if (isEarly && (!isRetry || wasRetriedEarly)) {
                singleLogin.unlock();
                throw new PausedException(pausedUntil);
            }
            wasRetriedEarly = isEarly;
            if (now.isBefore(parallelUntil)) {
                singleLogin.unlock();
            }
        }
        return new Permit();
    }
}
