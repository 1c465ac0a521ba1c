package dev.cloakroom.routes.outlet;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;

/** Limits failed logins, however many deliveries wait, because servers lock the account or ban the host after a few. */
final class LoginThrottle {
    private static final Duration FIRST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LATER_PAUSE = Duration.ofMinutes(15);

    /** Logins run in parallel for this long after one was accepted, and otherwise one at a time. */
    private static final Duration TRUSTED_FOR = Duration.ofSeconds(2);

    private final Clock clock;
    private final Duration timeout;
    private final ReentrantLock singleLogin = new ReentrantLock(true);
    private Instant trustedUntil = Instant.MIN;
    private Instant pausedUntil = Instant.MIN;
    private boolean wasRefused;
    private boolean wasRetriedEarly;

    /** The timeout limits the wait for another thread's login. */
    LoginThrottle(Clock clock, Duration timeout) {
        this.clock = clock;
        this.timeout = timeout;
    }

    /** No login may be tried for now. */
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
        void accepted() {
            synchronized (LoginThrottle.this) {
                trustedUntil = clock.instant().plus(TRUSTED_FOR);
                pausedUntil = Instant.MIN;
                wasRefused = false;
            }
        }

        void refused() {
            synchronized (LoginThrottle.this) {
                trustedUntil = Instant.MIN;
                pausedUntil = clock.instant().plus(wasRefused ? LATER_PAUSE : FIRST_PAUSE);
                wasRefused = true;
            }
        }

        @Override
        public void close() {
            if (singleLogin.isHeldByCurrentThread()) {
                singleLogin.unlock();
            }
        }
    }

    /** In each pause, one login for a retried delivery is allowed early. */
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
            if (now.isBefore(trustedUntil)) {
                singleLogin.unlock();
            }
        }
        return new Permit();
    }
}
