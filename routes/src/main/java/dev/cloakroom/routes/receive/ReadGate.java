package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets one file be read while no other is. Every wait has a limit, so that a hung source does not stop the others. */
final class ReadGate {
    private static final long WAIT_NANOS = Duration.ofSeconds(20).toNanos();

    private int readers;
    private boolean hasSuspect;
    private long closedUntil;

    synchronized void enter() {
        await(() -> !hasSuspect, closedUntil);
        readers++;
    }

    synchronized void leave() {
        readers--;
        notifyAll();
    }

    /** Two suspects never run together, since a crash would be blamed on both. */
    synchronized void enterAlone() {
        if (hasSuspect) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, "Another file is being tried alone.");
        }
        long now = System.nanoTime();
        closedUntil = now + 3 * WAIT_NANOS;
        hasSuspect = true;
        await(() -> readers == 0, now + WAIT_NANOS);
    }

    synchronized void leaveAlone() {
        hasSuspect = false;
        notifyAll();
    }

    private void await(BooleanSupplier condition, long deadline) {
        try {
            while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
