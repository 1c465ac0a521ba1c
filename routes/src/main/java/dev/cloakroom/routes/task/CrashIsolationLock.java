package dev.cloakroom.routes.task;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Lets one task run while no other does. It works like a read-write lock with timeouts, so that one long task, isolated
 * or not, cannot block the others for long. Two isolated tasks never overlap.
 */
public final class CrashIsolationLock {
    private final Duration timeout;
    private final Lock isolatedTask = new ReentrantLock(true);
    private int running;
    private long closedUntil = System.nanoTime();

    /**
     * An isolated task waits up to {@code timeout} for the running tasks, and blocks new tasks for up to twice as long.
     */
    public CrashIsolationLock(Duration timeout) {
        this.timeout = timeout;
    }

    public <T> T run(Supplier<T> task) {
        enter();
        try {
            return task.get();
        } finally {
            leave();
        }
    }

    public <T> T runIsolated(Supplier<T> task) {
        isolatedTask.lock();
        try {
            closeAndDrain();
            return task.get();
        } finally {
            open();
            isolatedTask.unlock();
        }
    }

    private synchronized void enter() {
        while (closedUntil - System.nanoTime() > 0) {
            waitUntil(closedUntil);
        }
        running++;
    }

    private synchronized void leave() {
        running--;
        notifyAll();
    }

    private synchronized void closeAndDrain() {
        long drainedBy = System.nanoTime() + timeout.toNanos();
        closedUntil = drainedBy + timeout.toNanos();
        while (running > 0 && drainedBy - System.nanoTime() > 0) {
            waitUntil(drainedBy);
        }
    }

    private synchronized void open() {
        closedUntil = System.nanoTime();
        notifyAll();
    }

    private void waitUntil(long nanoTime) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanoTime - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for another attempt", e);
        }
    }
}
