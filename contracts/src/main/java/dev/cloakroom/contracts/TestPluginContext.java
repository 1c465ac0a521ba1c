package dev.cloakroom.contracts;

import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.PluginContext;
import dev.cloakroom.spi.Warnings;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A {@link PluginContext} that records warnings, and runs background tasks only when a test asks for it. */
public class TestPluginContext implements PluginContext {
    private final String name;
    private final Clock clock;
    private final List<BackgroundTask> tasks = new CopyOnWriteArrayList<>();
    private final Map<String, String> warnings = new ConcurrentHashMap<>();

    public TestPluginContext(String name, Clock clock) {
        this.name = name;
        this.clock = clock;
    }

    /** Runs each background task once, on this thread. */
    public void runTasks() throws Exception {
        for (BackgroundTask task : tasks) {
            task.run();
        }
    }

    /** Returns the text of each warning that has been raised and not cleared, by its key. */
    public Map<String, String> raisedWarnings() {
        return Map.copyOf(warnings);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String node() {
        return "test";
    }

    @Override
    public Clock clock() {
        return clock;
    }

    @Override
    public void every(Duration pause, String description, BackgroundTask task) {
        tasks.add(task);
    }

    @Override
    public Warnings warnings() {
        return new Warnings() {
            @Override
            public void raise(String key, String sentence) {
                warnings.put(key, sentence);
            }

            @Override
            public void clear(String key) {
                warnings.remove(key);
            }
        };
    }
}
