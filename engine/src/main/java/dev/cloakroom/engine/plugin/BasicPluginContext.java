package dev.cloakroom.engine.plugin;

import dev.cloakroom.routes.task.Scheduler;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.PluginContext;
import dev.cloakroom.spi.Warnings;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** The part of a context that outlets, sources and stores all have. Closing it ends the plug-in's tasks and warnings. */
public class BasicPluginContext implements PluginContext, AutoCloseable {
    private final String name;
    private final Environment environment;
    private final TaskGroup tasks;
    private final OwnWarnings warnings = new OwnWarnings();

    /** What the contexts of one node share. */
    public record Environment(String node, Clock clock, Scheduler scheduler, Warnings warnings) {}

    public BasicPluginContext(String name, Environment environment) {
        this.name = name;
        this.environment = environment;
        this.tasks = environment.scheduler().newGroup();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String node() {
        return environment.node();
    }

    @Override
    public Clock clock() {
        return environment.clock();
    }

    @Override
    public void every(Duration pause, String description, BackgroundTask task) {
        tasks.every(
                pause,
                description,
                decorate(() -> PluginInvoker.withClassLoader(task.getClass().getClassLoader(), () -> {
                    task.run();
                    return true;
                })));
    }

    /** Lets a subclass add conditions to each of the plug-in's tasks. */
    protected BackgroundTask decorate(BackgroundTask task) {
        return task;
    }

    @Override
    public Warnings warnings() {
        return warnings;
    }

    @Override
    public void close() {
        tasks.close();
        warnings.close();
    }

    /** Gives the keys a unique prefix. After a reload, an outlet and its replacement are both open for a while. */
    private final class OwnWarnings implements Warnings {
        private final String prefix = UUID.randomUUID() + " ";
        private final Set<String> raised = new HashSet<>();
        private boolean isClosed;

        @Override
        public synchronized void raise(String key, String sentence) {
            if (!isClosed) {
                raised.add(key);
                environment.warnings().raise(name + " " + prefix + key, sentence);
            }
        }

        @Override
        public synchronized void clear(String key) {
            raised.remove(key);
            environment.warnings().clear(name + " " + prefix + key);
        }

        synchronized void close() {
            isClosed = true;
            List.copyOf(raised).forEach(this::clear);
        }
    }
}
