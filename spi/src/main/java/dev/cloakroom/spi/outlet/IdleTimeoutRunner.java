package dev.cloakroom.spi.outlet;

import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Applies an idle timeout to transfers whose library has none that covers every step. Each transfer runs on a separate
 * thread, which also keeps the library out of the delivery's transaction.
 */
public final class IdleTimeoutRunner implements AutoCloseable {
    /**
     * Twice the maximum concurrency of an outlet, because a thread that ignores its interrupt can stay stuck
     * indefinitely.
     */
    private static final int MAX_THREADS = 128;

    private final String destination;
    private final Duration idleTimeout;
    private final ExecutorService threads;

    public IdleTimeoutRunner(String destination, Duration idleTimeout) {
        this.destination = destination;
        this.idleTimeout = idleTimeout;
        this.threads = new ThreadPoolExecutor(0, MAX_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), work -> {
            Thread thread = new Thread(work, "outlet " + destination);
            thread.setDaemon(true);
            return thread;
        });
    }

    public interface Transfer {
        void run(InputStream payload) throws DeliveryException;
    }

    /** Waits for the transfer as long as it keeps reading, and interrupts it once it has read nothing for too long. */
    public void run(InputStream payload, Transfer transfer) throws DeliveryException {
        try {
            runWithTimeout(payload, watched -> {
                transfer.run(watched);
                return true;
            });
        } catch (ExecutionException e) {
            throw e.getCause() instanceof DeliveryException failure
                    ? failure
                    : DeliveryException.retryable(
                            "io-error", "The transfer to " + destination + " failed: " + Failures.describe(e) + ".");
        }
    }

    /**
     * Like {@link #run}, but for one step of a transfer.
     *
     * @throws IOException if the step has failed
     * @throws DeliveryException if it has stalled
     */
    public <T> T call(InputStream payload, IOFunction<InputStream, T> step) throws IOException, DeliveryException {
        try {
            return runWithTimeout(payload, step::apply);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private <T> T runWithTimeout(InputStream payload, Work<T> work) throws DeliveryException, ExecutionException {
        AtomicLong lastRead = new AtomicLong(System.nanoTime());
        InputStream watched = new ProxyInputStream(payload) {
            @Override
            protected void afterRead(int count) {
                lastRead.set(System.nanoTime());
            }
        };
        try {
            return await(threads.submit(() -> work.apply(watched)), lastRead);
        } catch (RejectedExecutionException e) {
            throw DeliveryException.stalled(destination, idleTimeout);
        }
    }

    private <T> T await(Future<T> running, AtomicLong lastRead) throws DeliveryException, ExecutionException {
        try {
            for (long nanosLeft = idleTimeout.toNanos();
                    nanosLeft > 0;
                    nanosLeft = lastRead.get() - System.nanoTime() + idleTimeout.toNanos()) {
                try {
                    return running.get(nanosLeft, TimeUnit.NANOSECONDS);
                } catch (TimeoutException e) {
                    // The transfer may have read more during the wait, so check again.
                }
            }
            throw DeliveryException.stalled(destination, idleTimeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The node is stopping", e);
        } finally {
            running.cancel(true);
        }
    }

    private interface Work<T> {
        T apply(InputStream payload) throws Exception;
    }
}
