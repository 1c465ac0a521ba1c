package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets one request at a time work on a resumable upload. A new one ends the one before, whose sender has given it up. */
final class Requesters {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Map<UUID, Hold> holds = new ConcurrentHashMap<>();

    /** Refuses if the request before is past its last byte, and still busy after a short wait. */
    Hold take(UUID upload, Runnable cutOff) throws InterruptedException {
        Hold hold = new Hold(upload, cutOff);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Hold earlier = holds.putIfAbsent(upload, hold);
                earlier != null;
                earlier = holds.putIfAbsent(upload, hold)) {
            earlier.cutOff();
            if (!earlier.ended.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                throw busy(upload);
            }
        }
        return hold;
    }

    static ProblemException busy(UUID upload) {
        return new ProblemException(
                ErrorCode.UPLOAD_BUSY,
                "Upload " + upload + " is being finished, or another request has it. Ask again shortly.");
    }

    /** One request's turn. */
    final class Hold implements AutoCloseable {
        private final UUID upload;
        private final CountDownLatch ended = new CountDownLatch(1);
        private Runnable cutOff;

        private Hold(UUID upload, Runnable cutOff) {
            this.upload = upload;
            this.cutOff = cutOff;
        }

        /** The request has sent all that it had, and is owed its answer. */
        synchronized void protect() {
            cutOff = () -> {};
        }

        private synchronized void cutOff() {
            cutOff.run();
            protect();
        }

        @Override
        public void close() {
            protect();
            holds.remove(upload);
            ended.countDown();
        }
    }
}
