package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Lets one request at a time work on a resumable upload. A new request aborts the previous one, which its sender has
 * abandoned.
 */
final class Requesters {
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(5);

    private final Map<UUID, Hold> locks = new ConcurrentHashMap<>();

    /**
     * Locks an upload. Throws if the previous request has received its last byte and is still busy after a short wait.
     */
    Hold take(UUID upload, Runnable cutOff) throws InterruptedException {
        Hold lock = new Hold(upload, cutOff);
        long deadline = System.nanoTime() + LOCK_TIMEOUT.toNanos();
        for (Hold earlier = locks.putIfAbsent(upload, lock);
                earlier != null;
                earlier = locks.putIfAbsent(upload, lock)) {
            earlier.cutOff();
            if (!earlier.ended.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                throw busy(upload);
            }
        }
        return lock;
    }

    static ProblemException busy(UUID upload) {
        return new ProblemException(
                ErrorCode.UPLOAD_BUSY,
                "Upload " + upload + " is being finished, or another request is using it. Retry shortly.");
    }

    /** The lock that one request holds. */
    final class Hold implements AutoCloseable {
        private final UUID upload;
        private final CountDownLatch ended = new CountDownLatch(1);
        private Runnable cutOff;

        private Hold(UUID upload, Runnable cutOff) {
            this.upload = upload;
            this.cutOff = cutOff;
        }

        /** Stops later requests from aborting this one. It has sent all its bytes, and must get its response. */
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
            locks.remove(upload);
            ended.countDown();
        }
    }
}
