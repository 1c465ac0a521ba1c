package dev.cloakroom.connectors.watch;

import dev.cloakroom.contracts.TestPluginContext;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.Removal;
import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import dev.cloakroom.spi.source.SourceContext;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The context of the inbox {@code orders}. Its time stands still until a test moves it, and its records are in memory. */
public final class TestSourceContext extends TestPluginContext implements SourceContext, FetchedFiles {
    /** The description and the pause of each background task. */
    public final Map<String, Duration> pauses = new ConcurrentHashMap<>();

    public final Map<UUID, Removal> unfinishedRemovals = new ConcurrentHashMap<>();

    /** Counts the polls of a Camel source, which asks for its removals at the end of each. */
    public final AtomicInteger camelPolls = new AtomicInteger();

    private final Set<SourceFile> kept = ConcurrentHashMap.newKeySet();
    private final AtomicLong nanos;

    public TestSourceContext() {
        this(new AtomicLong());
    }

    private TestSourceContext(AtomicLong nanos) {
        super("orders", clockOf(() -> Instant.parse("2026-01-01T00:00:00Z").plusNanos(nanos.get())));
        this.nanos = nanos;
    }

    private static Clock clockOf(InstantSource time) {
        return time.withZone(ZoneOffset.UTC);
    }

    public LongSupplier ticker() {
        return nanos::get;
    }

    /** Moves the clock and the ticker. */
    public void advance(Duration time) {
        nanos.addAndGet(time.toNanos());
    }

    @Override
    public void every(Duration pause, String description, BackgroundTask task) {
        pauses.put(description, pause);
        super.every(pause, description, task);
    }

    @Override
    public FetchedFiles fetchedFiles() {
        return this;
    }

    @Override
    public void keep(SourceFile file) {
        kept.removeIf(earlier -> earlier.path().equals(file.path()));
        kept.add(file);
    }

    @Override
    public boolean isKept(SourceFile file) {
        return kept.contains(file);
    }

    @Override
    public void save(Removal removal) {
        unfinishedRemovals.put(removal.id(), removal);
    }

    @Override
    public boolean awaitsRemoval(SourceFile file) {
        return unfinishedRemovals.values().stream()
                .anyMatch(removal -> removal.file().equals(file));
    }

    @Override
    public boolean hasRemoval(UUID id) {
        return unfinishedRemovals.containsKey(id);
    }

    @Override
    public List<Removal> removals(String inbox, String source) {
        camelPolls.incrementAndGet();
        return List.copyOf(unfinishedRemovals.values());
    }

    @Override
    public void delete(Removal removal) {
        unfinishedRemovals.remove(removal.id());
    }
}
