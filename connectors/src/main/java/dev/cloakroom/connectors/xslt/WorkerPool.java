package dev.cloakroom.connectors.xslt;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/**
 * Keeps idle worker processes for reuse by any inbox. It starts a new one when none is idle, so borrowing never waits.
 */
public final class WorkerPool {
    private static final Duration MAX_IDLE_TIME = Duration.ofMinutes(10);

    /** The most recently used worker is first. */
    private final BlockingDeque<WorkerProcess> idle = new LinkedBlockingDeque<>();

    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1,
            BasicThreadFactory.builder().namingPattern("map timer").daemon(true).build());

    public WorkerPool() {
        timer.setRemoveOnCancelPolicy(true);
    }

    WorkerProcess borrow() throws IOException {
        for (WorkerProcess worker = idle.pollFirst(); worker != null; worker = idle.pollFirst()) {
            if (worker.leaveIdle()) {
                return worker;
            }
            worker.stop();
        }
        return new WorkerProcess(timer);
    }

    void release(WorkerProcess worker) {
        if (!worker.isReusable()) {
            worker.stop();
            return;
        }
        worker.enterIdle(timer.schedule(() -> expire(worker), MAX_IDLE_TIME.toSeconds(), TimeUnit.SECONDS));
        idle.addFirst(worker);
    }

    private void expire(WorkerProcess worker) {
        if (idle.remove(worker)) {
            worker.stop();
        }
    }
}
