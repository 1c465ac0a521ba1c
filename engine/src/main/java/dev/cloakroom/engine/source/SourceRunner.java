package dev.cloakroom.engine.source;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.settings.SourceSettings;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.routes.receive.SourceReceiver;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts, restarts and stops one type of source for one inbox, as the settings change. */
final class SourceRunner {
    private final String inbox;
    private final String type;
    private final Supplier<Routing> routing;
    private final SourceReceiver receiver;
    private final Supplier<NodeSourceContext> contexts;
    private final Collection<SourceRunner> allRunners;
    private @Nullable Running running;
    private volatile boolean isClosed;

    /** The settings of the source that is starting, running or stopping. */
    private volatile @Nullable SourceSettings active;

    /** Kept so that a source can finish its current payload after its inbox has been removed. */
    private volatile @Nullable Inbox lastInbox;

    private record Running(Object version, Closeable source, NodeSourceContext context) {}

    SourceRunner(
            String inbox,
            String type,
            Supplier<Routing> routing,
            SourceReceiver receiver,
            Supplier<NodeSourceContext> contexts,
            Collection<SourceRunner> allRunners) {
        this.inbox = inbox;
        this.type = type;
        this.routing = routing;
        this.receiver = receiver;
        this.contexts = contexts;
        this.allRunners = allRunners;
    }

    /** Applies the current settings. It may wait for as long as the old source needs to finish its current payload. */
    synchronized void reconcile() throws IOException {
        if (running != null
                && !wanted(routing.get()).map(SourceSettings::version).equals(Optional.of(running.version()))) {
            stop(running);
        }
        Routing current = routing.get();
        SourceSettings settings = wanted(current).orElse(null);
        if (running == null && settings != null) {
            lastInbox = current.inboxes().get(inbox);
            start(settings);
        }
    }

    void close() throws IOException {
        isClosed = true;
        reconcile();
    }

    private void start(SourceSettings settings) throws IOException {
        String location = settings.definition().location();
        active = settings;
        // After an inbox is renamed, its old source may still be reading a file that the new one would take too.
        if (allRunners.stream().anyMatch(other -> other.isOutdatedReaderOf(location))) {
            active = null;
            return;
        }
        NodeSourceContext context = contexts.get();
        try {
            Closeable source = settings.definition()
                    .start(
                            receiver.ingest(
                                    this::currentInbox,
                                    type + ":"
                                            + settings.definition()
                                                    .displayName()
                                                    .orElse(inbox)),
                            context);
            running = new Running(settings.version(), requireNonNull(source), context);
        } catch (IOException | RuntimeException | Error e) {
            context.close();
            active = null;
            throw e;
        }
    }

    private void stop(Running old) throws IOException {
        try {
            old.source().close();
        } finally {
            old.context().close();
            running = null;
            active = null;
        }
    }

    /** Whether this runner reads the location with settings that are no longer configured. */
    private boolean isOutdatedReaderOf(String location) {
        SourceSettings current = active;
        return current != null
                && current.definition().location().equals(location)
                && !wanted(routing.get()).map(SourceSettings::version).equals(Optional.of(current.version()));
    }

    private Inbox currentInbox() {
        Inbox current = routing.get().inboxes().getOrDefault(inbox, requireNonNull(lastInbox));
        lastInbox = current;
        return current;
    }

    private Optional<SourceSettings> wanted(Routing current) {
        return current.sources().stream()
                .filter(source -> !isClosed
                        && source.inbox().equals(inbox)
                        && source.type().equals(type))
                .findFirst();
    }
}
