package dev.cloakroom.routes.task;

import dev.cloakroom.spi.BackgroundTask;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A scheduler for tests. A task runs only when {@link #run} is called, and on the calling thread. */
public final class ManualScheduler implements Scheduler {
    private final List<NamedTask> tasks = new CopyOnWriteArrayList<>();

    private record NamedTask(TaskGroup group, String name, BackgroundTask task) {}

    @Override
    public TaskGroup newGroup() {
        return new ManualGroup();
    }

    /**
     * Runs each task of this name once.
     *
     * @throws IllegalArgumentException if no open group has such a task
     */
    public void run(String name) throws Exception {
        List<NamedTask> found =
                tasks.stream().filter(task -> task.name().equals(name)).toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException("There is no task named " + name + ". The tasks are: " + names());
        }
        for (NamedTask task : found) {
            task.task().run();
        }
    }

    /** Returns the names of the tasks of all open groups, in the order in which they were added. */
    public List<String> names() {
        return tasks.stream().map(NamedTask::name).toList();
    }

    private final class ManualGroup implements TaskGroup {
        @Override
        public void every(Duration pause, String name, BackgroundTask task) {
            tasks.add(new NamedTask(this, name, task));
        }

        @Override
        public void everyCritical(Duration pause, String name, BackgroundTask task) {
            every(pause, name, task);
        }

        @Override
        public void close() {
            tasks.removeIf(task -> task.group().equals(this));
        }
    }
}
