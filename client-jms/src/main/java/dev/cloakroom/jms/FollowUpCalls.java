package dev.cloakroom.jms;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tells the node what has already happened on the broker. The application's operation has succeeded by then, so a call
 * that fails is retried in the background. A call that is never made leaves its reference listed as unfinished.
 */
final class FollowUpCalls {
    private static final System.Logger LOG = System.getLogger(FollowUpCalls.class.getName());

    private final Cloakroom node;
    private final AtomicInteger waiting = new AtomicInteger();
    private final ScheduledThreadPoolExecutor background = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "Cloakroom follow-up calls");
        thread.setDaemon(true);
        return thread;
    });

    /** A call that is safe to repeat. */
    interface Call {
        void run(Cloakroom node) throws IOException;
    }

    FollowUpCalls(Cloakroom node) {
        this.node = node.withPatience(Duration.ZERO);
        background.setKeepAliveTime(1, TimeUnit.MINUTES);
        background.allowCoreThreadTimeOut(true);
    }

    /** Makes the call now, so that it is not lost if the program exits next. During an outage it only queues the call. */
    void run(Call call) {
        if (waiting.get() > 0 || !attempt(call)) {
            waiting.incrementAndGet();
            background.execute(() -> retry(call));
        }
    }

    /** Runs a task on the background thread. */
    void execute(Runnable task) {
        background.execute(task);
    }

    private void retry(Call call) {
        if (attempt(call)) {
            waiting.decrementAndGet();
        } else {
            var unused = background.schedule(() -> retry(call), 1, TimeUnit.SECONDS);
        }
    }

    /** Returns false if the call must be repeated. */
    private boolean attempt(Call call) {
        try {
            call.run(node);
            return true;
        } catch (IOException e) {
            return false;
        } catch (ProblemException e) {
            if (e.is(ErrorCode.UNAVAILABLE)) {
                return false;
            }
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Cloakroom refused to update a reference, so its payload is kept: {0}",
                    e.getMessage());
            return true;
        }
    }
}
