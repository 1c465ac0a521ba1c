package dev.cloakroom.xa;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Limits the time that callers wait for one resource. A call into a hung mount cannot be interrupted, so each call runs
 * on a worker thread. The call continues there after a timeout, so it must be harmless if it takes effect much later.
 *
 * <p>This class is also a circuit breaker: a timeout marks the resource as unresponsive until a {@link #probe} gets an
 * answer.
 */
public final class TimeLimiter {
    /** For a call whose duration does not depend on the size of a payload. */
    public static final Duration DEFAULT_LIMIT = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(TimeLimiter.class);

    private static final Executor WORKERS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "time-limited call");
        thread.setDaemon(true);
        return thread;
    });

    private final String resource;
    private final Duration limit;
    private final AtomicInteger hungProbes = new AtomicInteger();
    private volatile long probeTimedOutAt;
    private volatile boolean unresponsive;

    /** The resource's description starts the message of a timeout. */
    public TimeLimiter(String resource, Duration limit) {
        this.resource = resource;
        this.limit = limit;
    }

    /** The resource has not answered in time. */
    public static final class NoAnswerException extends IOException {
        private static final long serialVersionUID = 1;

        private NoAnswerException(String message) {
            super(message);
        }
    }

    /** Work without a result. */
    public interface Action {
        void run() throws Exception;
    }

    /** Starts work on a worker thread. */
    public static <T> CompletableFuture<T> start(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        WORKERS.execute(() -> {
            try {
                result.complete(work.call());
            } catch (Exception | Error e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }

    /** Closes an object on a worker thread. Use it where closing may hang, and a failure to close loses no data. */
    public static void closeInBackground(AutoCloseable closeable) {
        WORKERS.execute(() -> {
            try {
                closeable.close();
            } catch (Exception e) {
                LOG.debug("{} could not be closed", closeable, e);
            }
        });
    }

    /** Fails at once while the resource is marked as unresponsive. */
    public void requireResponsive() throws NoAnswerException {
        if (unresponsive) {
            throw noAnswer();
        }
    }

    /** Runs the work within the limit, unless the resource is marked as unresponsive. */
    public <T> T call(Callable<T> work) throws IOException {
        requireResponsive();
        return await(start(work));
    }

    /** As {@link #call}, for work without a result. */
    public void run(Action action) throws IOException {
        call(() -> {
            action.run();
            return true;
        });
    }

    /**
     * Runs the work even if the resource is marked as unresponsive, and clears that state if the work ends in time. A
     * hung probe keeps its thread, so each hung probe lengthens the pause before the next one.
     */
    public <T> T probe(Callable<T> work) throws IOException {
        int hung = hungProbes.get();
        if (hung > 0 && System.nanoTime() - probeTimedOutAt < hung * limit.toNanos()) {
            throw noAnswer();
        }
        CompletableFuture<T> call = start(work);
        try {
            return await(call);
        } finally {
            if (call.isDone()) {
                unresponsive = false;
            } else {
                probeTimedOutAt = System.nanoTime();
                hungProbes.incrementAndGet();
                var unused = call.whenComplete((result, failure) -> hungProbes.decrementAndGet());
            }
        }
    }

    /**
     * Waits for work that has been started. An interrupt does not end the wait, since the work may be part of a commit.
     * A result that arrives after the timeout is closed.
     *
     * @throws IOException if the work throws one. Any other checked exception is wrapped in one
     */
    public <T> T await(CompletableFuture<T> call) throws IOException {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return call.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } catch (TimeoutException e) {
            unresponsive = true;
            var unused = call.thenAccept(late -> {
                if (late instanceof AutoCloseable closeable) {
                    closeInBackground(closeable);
                }
            });
            throw noAnswer();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            if (e.getCause() instanceof Error failure) {
                throw failure;
            }
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private NoAnswerException noAnswer() {
        return new NoAnswerException(resource + " has not answered within " + limit.toSeconds() + " s");
    }
}
