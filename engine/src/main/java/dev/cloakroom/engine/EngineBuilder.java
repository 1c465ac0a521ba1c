package dev.cloakroom.engine;

import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.lifecycle.StartException;
import dev.cloakroom.engine.settings.AlertSettings;
import dev.cloakroom.engine.settings.JournalSettings;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.journal.Spans;
import dev.cloakroom.routes.send.RetryScheduler;
import dev.cloakroom.routes.task.Scheduler;
import dev.cloakroom.routes.task.TaskMonitor;
import dev.cloakroom.routes.task.ThreadScheduler;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.xa.ConnectionPools;
import io.opentelemetry.api.OpenTelemetry;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the objects that an {@link Engine} is made of. The node's name, the database, the broker, the data folder and
 * one store are required. The caller closes the database after the engine.
 */
public final class EngineBuilder {
    @Nullable
    String node;

    @Nullable
    ConnectionPools database;

    @Nullable
    Broker broker;

    @Nullable
    DataFolderDisk dataDisk;

    final Map<String, StoreSettings> stores = new LinkedHashMap<>();
    Function<Catalog, Routing> routing =
            catalog -> new Routing(Map.of(), List.of(), Map.of(), List.of(), Map.of(), AlertSettings.NONE);

    @Nullable
    Consumer<String> checkCentralRouting;

    @Nullable
    Instant certificateExpiry;

    @Nullable
    String restoredCatalog;

    Spans spans = Spans.NONE;
    JournalSettings journal = JournalSettings.DEFAULT;
    Duration history = Duration.ofDays(21);
    URI publicUrl = URI.create("http://127.0.0.1:8750");
    Clock clock = Clock.systemUTC();
    LongSupplier ticker = System::nanoTime;
    TaskMonitor taskMonitor = new TaskMonitor(System::nanoTime);
    Scheduler scheduler = new ThreadScheduler(taskMonitor);
    Duration maxBrokerDelay = RetryScheduler.DEFAULT_MAX_BROKER_DELAY;
    Runnable onFenced = ClusterMembership::halt;

    EngineBuilder() {}

    /** The node's name. It must be unique in its cluster, and stay the same across restarts. */
    public EngineBuilder node(String name) {
        this.node = name;
        return this;
    }

    /** The catalog's database. The engine creates or upgrades its schema. */
    public EngineBuilder database(ConnectionPools database) {
        this.database = database;
        return this;
    }

    public EngineBuilder broker(Broker broker) {
        this.broker = broker;
        return this;
    }

    /** An existing folder for the node's temporary files. */
    public EngineBuilder dataDisk(DataFolderDisk disk) {
        this.dataDisk = disk;
        return this;
    }

    public EngineBuilder store(String name, StoreSettings store) {
        stores.put(name, store);
        return this;
    }

    /** The inboxes, sources, outlets and rules that the engine starts with. {@link Engine#apply} changes them. */
    public EngineBuilder routing(Routing initial) {
        this.routing = catalog -> initial;
        return this;
    }

    /**
     * As {@link #routing}, for a node whose routing is stored in the catalog.
     *
     * @param check gets the stored text before a schema upgrade, and throws a {@link ConfigException} to prevent that
     */
    public EngineBuilder centralRouting(Function<Catalog, Routing> reader, Consumer<String> check) {
        this.routing = reader;
        this.checkCentralRouting = check;
        return this;
    }

    /** The id of the catalog that the data folder was restored with. The engine refuses any other. */
    public EngineBuilder restoredCatalog(String id) {
        this.restoredCatalog = id;
        return this;
    }

    public EngineBuilder journal(JournalSettings settings) {
        this.journal = settings;
        return this;
    }

    /** How long a message's record is kept after its payload is deleted. */
    public EngineBuilder history(Duration duration) {
        this.history = duration;
        return this;
    }

    /** The base of the links in placeholders and alerts, without a trailing slash. */
    public EngineBuilder publicUrl(URI url) {
        this.publicUrl = url;
        return this;
    }

    /** When the node's TLS certificate expires. An alert fires before then. */
    public EngineBuilder certificateExpiry(Instant expiry) {
        this.certificateExpiry = expiry;
        return this;
    }

    /** Where the spans of uploads, steps and attempts go. By default there are none. */
    public EngineBuilder openTelemetry(OpenTelemetry telemetry) {
        this.spans = new Spans(telemetry);
        return this;
    }

    /** The time of day, and a monotonic count of nanoseconds. Whether a node is alive is judged by the database's clock. */
    public EngineBuilder clock(Clock clock, LongSupplier ticker) {
        this.clock = clock;
        this.ticker = ticker;
        return this;
    }

    /** What runs the background tasks, and the monitor that reports those which have stopped. */
    public EngineBuilder scheduler(Scheduler scheduler, TaskMonitor monitor) {
        this.scheduler = scheduler;
        this.taskMonitor = monitor;
        return this;
    }

    /** A retry that is due sooner than this waits in the broker, and a later one in the catalog. */
    public EngineBuilder maxBrokerDelay(Duration delay) {
        this.maxBrokerDelay = delay;
        return this;
    }

    /** What to do when another node has taken over this one's work. By default the JVM halts. */
    public EngineBuilder onFenced(Runnable action) {
        this.onFenced = action;
        return this;
    }

    /**
     * Joins the cluster, opens the stores and connects to the broker. No message moves before {@link Engine#start}. A JVM
     * can build only one engine, because Narayana's settings are static.
     *
     * @throws ConfigException or {@link StartException}, after closing everything that had been opened
     */
    public Engine build() {
        ShutdownStack shutdown = new ShutdownStack();
        try {
            return ShutdownStack.runStartStep(
                    "The node cannot start", () -> new EngineAssembler(this, shutdown).assemble());
        } catch (RuntimeException e) {
            shutdown.close();
            throw e;
        }
    }
}
