package dev.cloakroom.routes.task;

import dev.cloakroom.spi.io.Failures;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the background tasks that keep failing or that hang. One run of a task can legitimately take hours, so a task
 * counts as hung only when its thread has used no CPU time for a while.
 */
public final class TaskMonitor {
    static final Duration STOPPED_AFTER = Duration.ofSeconds(30);

    private final Set<TaskStatus> tasks = ConcurrentHashMap.newKeySet();
    private final LongSupplier nanoTime;

    /**
     * A task that has stopped.
     *
     * @param isCritical whether the node should take no traffic without it
     * @param description a sentence for operators, which may name paths and hosts
     */
    public record StoppedTask(String name, boolean isCritical, String description) {}

    public TaskMonitor(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** Detects progress by comparing with the previous call, so call it every few seconds. */
    public List<StoppedTask> stopped() {
        return tasks.stream()
                .flatMap(task -> task.check().stream())
                .sorted(Comparator.comparing(StoppedTask::name))
                .toList();
    }

    /** Monitors the calling thread until the result is closed. */
    TaskStatus register(String name, boolean isCritical) {
        TaskStatus task = new TaskStatus(name, isCritical);
        tasks.add(task);
        return task;
    }

    /** The state of one task. */
    final class TaskStatus implements AutoCloseable {
        private final String name;
        private final boolean isCritical;
        private final long threadId = Thread.currentThread().getId();
        private boolean isRunning;
        private long processorTime;
        private long progressAt;
        private long failingSince;
        private @Nullable Throwable failure;

        private TaskStatus(String name, boolean isCritical) {
            this.name = name;
            this.isCritical = isCritical;
        }

        synchronized void started() {
            isRunning = true;
            progressAt = nanoTime.getAsLong();
        }

        synchronized void succeeded() {
            isRunning = false;
            failure = null;
        }

        synchronized void failed(Throwable cause) {
            isRunning = false;
            if (failure == null) {
                failingSince = nanoTime.getAsLong();
            }
            failure = cause;
        }

        synchronized boolean isFailing() {
            return failure != null;
        }

        @Override
        public void close() {
            tasks.remove(this);
        }

        private synchronized Optional<StoppedTask> check() {
            long now = nanoTime.getAsLong();
            long used = ManagementFactory.getThreadMXBean().getThreadCpuTime(threadId);
            if (used != processorTime) {
                processorTime = used;
                progressAt = now;
            }
            if (isRunning && now - progressAt > STOPPED_AFTER.toNanos()) {
                return stoppedBecause("hangs. It is waiting for a disk or a server that does not answer");
            }
            if (failure != null && now - failingSince > STOPPED_AFTER.toNanos()) {
                return stoppedBecause("keeps failing: " + Failures.describe(failure));
            }
            return Optional.empty();
        }

        private Optional<StoppedTask> stoppedBecause(String reason) {
            return Optional.of(
                    new StoppedTask(name, isCritical, "The background task for " + name + " " + reason + "."));
        }
    }
}
