package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A bound on the requests of one kind that hold a thread for long. One too many is refused at once. */
final class Slots {
    private final Semaphore free;
    private final int count;
    private final String refusal;

    Slots(int count, String what) {
        this.free = new Semaphore(count);
        this.count = count;
        this.refusal =
                "The node is busy with " + count + " " + what + ", and takes no more at a time. Try again shortly.";
    }

    /** One that is taken. */
    interface Slot extends AutoCloseable {
        @Override
        void close();
    }

    Slot take() {
        if (!free.tryAcquire()) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, refusal);
        }
        return free::release;
    }

    /** Returns when all are free, and takes them; or else after the time. */
    void awaitAllFree(Duration time) {
        try {
            var unused = free.tryAcquire(count, time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
