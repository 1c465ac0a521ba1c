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
final class UploadLocks {
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(5);

    private final Map<UUID, UploadLock> locks = new ConcurrentHashMap<>();

    /**
     * Locks an upload. Throws if the previous request has received its last byte and is still busy after a short wait.
     */
    UploadLock acquire(UUID upload, Runnable cutOff) throws InterruptedException {
        UploadLock lock = new UploadLock(upload, cutOff);
        long deadline = System.nanoTime() + LOCK_TIMEOUT.toNanos();
        for (UploadLock earlier = locks.putIfAbsent(upload, lock);
                earlier != null;
                earlier = locks.putIfAbsent(upload, lock)) {
            earlier.abort();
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
    final class UploadLock implements AutoCloseable {
        private final UUID upload;
        private final CountDownLatch ended = new CountDownLatch(1);
        private Runnable abort;

        private UploadLock(UUID upload, Runnable cutOff) {
            this.upload = upload;
            this.abort = cutOff;
        }

        /** Stops later requests from aborting this one. It has sent all its bytes, and must get its response. */
        synchronized void disableAbort() {
            abort = () -> {};
        }

        private synchronized void abort() {
            abort.run();
            disableAbort();
        }

        @Override
        public void close() {
            disableAbort();
            locks.remove(upload);
            ended.countDown();
        }
    }
}
