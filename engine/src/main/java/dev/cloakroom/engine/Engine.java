package dev.cloakroom.engine;

import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.sql.journal.JournalEntry;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The claim-check engine, without YAML and without HTTP: it receives payloads, stages them, and delivers them.
 *
 * <pre>{@code
 * Engine engine = Engine.builder().node("a").database(database).broker(broker).dataDisk(disk)
 *         .store("disk", store).routing(routing).build();
 * engine.start();
 * }</pre>
 */
public final class Engine implements AutoCloseable {
    private final EngineApi api;
    private final RoutingReloader routingReloader;
    private final List<Consumer<JournalEntry>> stepListeners;
    private final BackgroundTask startup;
    private final ShutdownStack shutdown;

    Engine(
            EngineApi api,
            RoutingReloader routingReloader,
            List<Consumer<JournalEntry>> stepListeners,
            BackgroundTask startup,
            ShutdownStack shutdown) {
        this.api = api;
        this.routingReloader = routingReloader;
        this.stepListeners = stepListeners;
        this.startup = startup;
        this.shutdown = shutdown;
    }

    public static EngineBuilder builder() {
        return new EngineBuilder();
    }

    /** The operations that senders, consumers and operators use. */
    public EngineApi api() {
        return api;
    }

    /** Adds a listener that gets each step of each message after its commit, on the thread that committed it. */
    public void addStepListener(Consumer<JournalEntry> listener) {
        stepListeners.add(listener);
    }

    /** Recovers the work of the node's previous instance, and then starts the routes, the sources and the background tasks. */
    public void start() throws Exception {
        if (!routingReloader.hasApplied()) {
            apply(api.routing().get(), null, () -> {});
        }
        startup.run();
    }

    /**
     * Switches to other inboxes, sources, outlets and rules. If it fails halfway, call it again.
     *
     * @param centralVersion the version of the stored configuration that the routing came from, if any
     * @param afterQueuesExist runs before any message uses the new routing
     */
    public void apply(Routing next, @Nullable Long centralVersion, BackgroundTask afterQueuesExist) throws Exception {
        routingReloader.apply(next, centralVersion, afterQueuesExist);
    }

    @Override
    public void close() {
        shutdown.close();
    }
}
