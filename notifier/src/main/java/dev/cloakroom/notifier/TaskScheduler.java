package dev.cloakroom.notifier;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.routes.ErrorClassifier;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs periodic background tasks, such as recovery, expiry and cleanup after a crash or an outage. */
public final class TaskScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TaskScheduler.class);
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    /** The shortest pause after a failure. */
    private static final Duration MIN_PAUSE_AFTER_FAILURE = Duration.ofMillis(500);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final TaskMonitor monitor;

    public TaskScheduler(TaskMonitor monitor) {
        this.monitor = monitor;
    }

    /** One run of a task. */
    public interface BackgroundTask {
        void run() throws Exception;
    }

    /** Repeats a task on its own thread, so that a frozen mount does not block other tasks. */
    public void every(Duration pause, String name, BackgroundTask task) {
        start(pause, name, false, task);
    }

    /** Like {@link #every}, for a task that must work for the node to be ready. */
    public void everyCritical(Duration pause, String name, BackgroundTask task) {
        start(pause, name, true, task);
    }

    /** Does not interrupt running tasks, because that could close a file channel in the middle of a commit. */
    @Override
    public void close() {
        closed.countDown();
        long deadline = System.nanoTime() + SHUTDOWN_TIMEOUT.toNanos();
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void start(Duration pause, String name, boolean isCritical, BackgroundTask task) {
        Thread thread = new Thread(() -> repeat(pause, name, isCritical, task), "task " + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    private void repeat(Duration pause, String name, boolean isCritical, BackgroundTask task) {
        try (TaskMonitor.TaskStatus status = monitor.register(name, isCritical)) {
            while (closed.getCount() > 0) {
                try {
                    long millis =
                            Math.max(pause.toMillis(), status.isFailing() ? MIN_PAUSE_AFTER_FAILURE.toMillis() : 0);
                    if (!closed.await(millis, TimeUnit.MILLISECONDS)) {
                        status.started();
                        task.run();
                    }
                    status.succeeded();
                } catch (Exception | Error e) {
                    if (!status.isFailing()) {
                        // An Error means a bug, so its stack trace is logged.
                        LOG.atWarn()
                                .setCause(e instanceof Error ? e : null)
                                .log(
                                        "The background task for {} failed, and will be retried: {}",
                                        name,
                                        Failures.describe(e));
                    }
                    status.failed(e);
                }
            }
        }
    }
}
