package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits concurrent requests of one kind that hold a thread for a long time. Excess requests are rejected at once. */
final class ConcurrencyLimit {
    private final Semaphore free;
    private final int count;
    private final String busyMessage;

    ConcurrencyLimit(int count, String what) {
        this.free = new Semaphore(count);
        this.count = count;
        this.busyMessage = "The node is busy with " + count + " " + what + ", which is its limit. Try again shortly.";
    }

    /** An acquired slot. Closing it releases it. */
    interface Slot extends AutoCloseable {
        @Override
        void close();
    }

    Slot acquire() {
        if (!free.tryAcquire()) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, busyMessage);
        }
        return free::release;
    }

    /** Waits until all slots are free and acquires them, or returns after the timeout. */
    void awaitAllFree(Duration timeout) {
        try {
            var unused = free.tryAcquire(count, timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
