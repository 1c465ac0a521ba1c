package dev.cloakroom.routes.task;

import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.io.Failures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each task on its own thread, so that a frozen mount does not block other tasks. */
public final class ThreadScheduler implements Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadScheduler.class);
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

    /** The shortest pause after a failure. */
    private static final Duration MIN_PAUSE_AFTER_FAILURE = Duration.ofMillis(500);

    private final TaskMonitor monitor;

    public ThreadScheduler(TaskMonitor monitor) {
        this.monitor = monitor;
    }

    @Override
    public TaskGroup newGroup() {
        return new ThreadedGroup();
    }

    private final class ThreadedGroup implements TaskGroup {
        private final List<Thread> threads = new CopyOnWriteArrayList<>();
        private final CountDownLatch closed = new CountDownLatch(1);

        @Override
        public void every(Duration pause, String name, BackgroundTask task) {
            start(pause, name, false, task);
        }

        @Override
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
}
