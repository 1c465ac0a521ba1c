package dev.cloakroom.staging;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;

/**
 * Runs I/O work in parallel with one transfer, one task at a time. If all pool threads are busy, the transfer's own
 * thread runs the task.
 */
public final class AsyncIoTask implements AutoCloseable {
    public static final Executor THREADS = new ThreadPoolExecutor(
            0,
            32,
            1,
            TimeUnit.MINUTES,
            new SynchronousQueue<>(),
            work -> {
                Thread thread = new Thread(work, "async I/O");
                thread.setDaemon(true);
                return thread;
            },
            new ThreadPoolExecutor.CallerRunsPolicy());

    private CompletableFuture<Void> latest = CompletableFuture.completedFuture(null);

    /** Waits for the previous task, and then starts this one. */
    public void start(IORunnable work) throws IOException {
        await();
        latest = CompletableFuture.runAsync(() -> Uncheck.run(work), THREADS);
    }

    public boolean isDone() {
        return latest.isDone();
    }

    /** Waits for the latest task, and throws its exception if it failed. */
    public void await() throws IOException {
        try {
            latest.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UncheckedIOException failure) {
                throw requireNonNull(failure.getCause());
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    /** Waits for the latest task. Otherwise it could write bytes after their draft has been deleted. */
    @Override
    public void close() {
        latest.exceptionally(failure -> null).join();
    }
}
