package dev.cloakroom.client;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Retries a call with exponential backoff while the node or the network is down. Not thread-safe. */
final class Backoff {
    private static final long INITIAL_DELAY_MILLIS = 100;
    private static final long MAX_DELAY_MILLIS = 5_000;

    private final Duration timeout;
    private final RetryClock clock;
    private final Consumer<Exception> retryListener;
    private long delayMillis = INITIAL_DELAY_MILLIS;
    private @Nullable Instant failingSince;

    /** Creates a backoff that stops retrying after {@code timeout} of failures without progress. */
    Backoff(Duration timeout, RetryClock clock) {
        this(timeout, clock, failure -> {});
    }

    Backoff(Duration timeout, RetryClock clock, Consumer<Exception> retryListener) {
        this.clock = clock;
        this.timeout = timeout;
        this.retryListener = retryListener;
    }

    /** A call that is safe to repeat. */
    interface Call<T> {
        T run() throws IOException;
    }

    /** Runs the call and returns its result. Retries it after an I/O error or a retryable error response. */
    <T> T retry(Call<T> call) throws IOException {
        while (true) {
            try {
                return call.run();
            } catch (NonRetryableException e) {
                throw e;
            } catch (IOException e) {
                if (!waitBeforeRetry(e)) {
                    throw e;
                }
            } catch (ProblemException e) {
                if (e.is(ErrorCode.UPLOAD_BUSY)) {
                    // The node is still processing the upload. That takes longer for a larger payload, so restart
                    // the timeout.
                    failingSince = null;
                }
                if (!isRetryable(e) || !waitBeforeRetry(e)) {
                    throw e;
                }
            }
        }
    }

    /** Whether the error is temporary, so that the same request can succeed later. */
    static boolean isRetryable(ProblemException error) {
        return Stream.of(ErrorCode.UNAVAILABLE, ErrorCode.KEY_IN_USE, ErrorCode.UPLOAD_BUSY, ErrorCode.WRONG_OFFSET)
                .anyMatch(error::is);
    }

    /** Resets the timeout and the delay. Call it whenever the operation has made progress. */
    void reset() {
        failingSince = null;
        delayMillis = INITIAL_DELAY_MILLIS;
    }

    /** Sleeps before the next retry. Returns false at once if the timeout has expired or the thread is interrupted. */
    private boolean waitBeforeRetry(Exception failure) throws InterruptedIOException {
        failingSince = requireNonNullElse(failingSince, clock.now());
        if (Duration.between(failingSince, clock.now()).compareTo(timeout) >= 0
                || Thread.currentThread().isInterrupted()) {
            return false;
        }
        retryListener.accept(failure);
        try {
            clock.sleep(ThreadLocalRandom.current().nextLong(delayMillis / 2, delayMillis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the node");
        }
        delayMillis = Math.min(delayMillis * 2, MAX_DELAY_MILLIS);
        return true;
    }
}
