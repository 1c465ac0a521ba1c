package dev.cloakroom.notifier;

import dev.cloakroom.routes.Faults;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the background work that finishes what a crash, an outage or the passing of time leaves to do. */
public final class Sweepers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sweepers.class);
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** The shortest pause after a failure. */
    private static final Duration REST = Duration.ofMillis(500);

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final TaskMonitor monitor;

    public Sweepers(TaskMonitor monitor) {
        this.monitor = monitor;
    }

    /** One round of work. */
    public interface Sweep {
        void run() throws Exception;
    }

    /** Repeats the work on a thread of its own, so that a frozen mount holds up no other. */
    public void every(Duration pause, String name, Sweep sweep) {
        start(pause, name, false, sweep);
    }

    /** As {@link #every}, for a task without which the node is not ready. */
    public void everyCritical(Duration pause, String name, Sweep sweep) {
        start(pause, name, true, sweep);
    }

    /** Interrupts none: that would close a file channel in the middle of a commit. */
    @Override
    public void close() {
        closed.countDown();
        long deadline = System.nanoTime() + GRACE.toNanos();
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void start(Duration pause, String name, boolean isCritical, Sweep sweep) {
        Thread thread = new Thread(() -> repeat(pause, name, isCritical, sweep), "sweep " + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    private void repeat(Duration pause, String name, boolean isCritical, Sweep sweep) {
        try (TaskMonitor.Task task = monitor.register(name, isCritical)) {
            while (closed.getCount() > 0) {
                try {
                    long millis = Math.max(pause.toMillis(), task.isFailing() ? REST.toMillis() : 0);
                    if (!closed.await(millis, TimeUnit.MILLISECONDS)) {
                        task.started();
                        sweep.run();
                    }
                    task.succeeded();
                } catch (Exception | Error e) {
                    if (!task.isFailing()) {
                        // An Error is a fault in the code, so its stack trace is needed.
                        LOG.atWarn()
                                .setCause(e instanceof Error ? e : null)
                                .log(
                                        "The background task for {} failed, and will be retried: {}",
                                        name,
                                        Faults.describe(e));
                    }
                    task.failed(e);
                }
            }
        }
    }
}
