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

    /** One round of work. */
    public interface Sweep {
        void run() throws Exception;
    }

    /** Repeats the work on a thread of its own, so that a frozen mount holds up no other. */
    public void every(Duration pause, String name, Sweep sweep) {
        Thread thread = new Thread(() -> repeat(pause, name, sweep), "sweep " + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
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

    private void repeat(Duration pause, String name, Sweep sweep) {
        boolean failing = false;
        while (closed.getCount() > 0) {
            try {
                if (!closed.await(Math.max(pause.toMillis(), failing ? REST.toMillis() : 0), TimeUnit.MILLISECONDS)) {
                    sweep.run();
                }
                failing = false;
            } catch (Exception e) {
                if (!failing) {
                    LOG.warn("The sweep for {} fails, and is being repeated: {}", name, Faults.describe(e));
                }
                failing = true;
            }
        }
    }
}
