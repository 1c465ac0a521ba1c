package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.Services;
import dev.cloakroom.connectors.camel.source.CamelSource;
import dev.cloakroom.connectors.camel.source.CamelSourceSettings;
import dev.cloakroom.routes.receive.SourceReceiver;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** Starts, updates and stops the Camel consumer of one inbox, as the configuration changes. */
final class CamelSourceRunner {
    private final String inbox;
    private final Supplier<List<CamelSourceSettings>> configured;
    private final SourceReceiver receiver;
    private final Services services;
    private volatile @Nullable Running running;
    private volatile boolean isClosed;

    private record Running(String uri, AtomicReference<CamelSourceSettings> feed, CamelContext camel) {}

    CamelSourceRunner(
            String inbox, Supplier<List<CamelSourceSettings>> configured, SourceReceiver receiver, Services services) {
        this.inbox = inbox;
        this.configured = configured;
        this.receiver = receiver;
        this.services = services;
    }

    /**
     * Brings the consumer in line with the configuration. Runs periodically on this inbox's own thread, and may block
     * for as long as the consumer reads one file.
     */
    void applyConfig(Collection<CamelSourceRunner> all) throws IOException {
        Running old = running;
        if (old != null && !isConfigured(old.uri())) {
            // Wait for the file that is being read, so that the new consumer does not read it too.
            old.camel().getShutdownStrategy().setTimeout(Duration.ofDays(1).toSeconds());
            old.camel().stop();
            running = null;
            services.warnings().clear(CamelSource.warningKey(inbox));
        }
        CamelSourceSettings feed = configuredSource().orElse(null);
        Running current = running;
        if (feed == null || isClosed) {
            return;
        }
        String uri = feed.uri().text();
        if (current == null && all.stream().noneMatch(other -> other.isStillConsuming(uri))) {
            running = start(feed);
        } else if (current != null && current.uri().equals(uri)) {
            current.feed().set(feed);
        }
    }

    void close() {
        isClosed = true;
        Running current = running;
        if (current != null) {
            current.camel().stop();
        }
    }

    private Running start(CamelSourceSettings feed) throws IOException {
        AtomicReference<CamelSourceSettings> current = new AtomicReference<>(feed);
        try {
            return new Running(
                    feed.uri().text(),
                    current,
                    CamelSource.start(() -> requireNonNull(current.get()), receiver, services));
        } catch (Exception e) {
            // The cause can quote the URI, including its secrets.
            throw new IOException(feed.uri().describe(e));
        }
    }

    /** Whether this runner still consumes a URI that its inbox no longer has, for example after a rename. */
    private boolean isStillConsuming(String uri) {
        Running current = running;
        return current != null && current.uri().equals(uri) && !isConfigured(uri);
    }

    private boolean isConfigured(String uri) {
        return configuredSource().filter(feed -> feed.uri().text().equals(uri)).isPresent();
    }

    private Optional<CamelSourceSettings> configuredSource() {
        return configured.get().stream()
                .filter(feed -> feed.inbox().name().equals(inbox))
                .findFirst();
    }
}
