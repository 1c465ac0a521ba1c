package dev.cloakroom.routes.task;

import dev.cloakroom.spi.BackgroundTask;
import java.time.Duration;

/** Background tasks that stop together. */
public interface TaskGroup extends AutoCloseable {
    /**
     * Repeats a task, with a pause before each run.
     *
     * @param name completes "The background task for ..."
     */
    void every(Duration pause, String name, BackgroundTask task);

    /** Like {@link #every}, for a task that must work for the node to be ready. */
    void everyCritical(Duration pause, String name, BackgroundTask task);

    /** Stops the tasks, and waits briefly for those that are running. */
    @Override
    void close();
}
