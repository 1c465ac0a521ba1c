package dev.cloakroom.server.boot;

import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.lifecycle.StartException;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.reload.ConfigReloader;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.journal.JournalEntry;
import java.net.URI;
import java.util.function.Consumer;

/** A running Cloakroom node. A JVM can start only one. */
public final class Node implements AutoCloseable {

    private final ShutdownStack shutdown;
    private final URI url;

    private final ConfigReloader configuration;

    Node(ShutdownStack shutdown, URI url, ConfigReloader configuration) {
        this.configuration = configuration;
        this.shutdown = shutdown;
        this.url = url;
    }

    /**
     * Starts a node. Returns when the node has recovered the work of its previous instance and accepts uploads.
     *
     * @param steps receives a journal entry for each step of each message
     * @throws ConfigException or {@link StartException}, after stopping everything that had started
     */
    public static Node start(Config config, Consumer<JournalEntry> steps) {
        ShutdownStack shutdown = new ShutdownStack();
        try {
            return ShutdownStack.runStartStep(
                    "The node cannot start", () -> new NodeAssembler(config, shutdown).start(steps));
        } catch (RuntimeException e) {
            shutdown.close();
            throw e;
        }
    }

    /** Reloads the inboxes, outlets, rules and tokens. If they are invalid, it logs the error and changes nothing. */
    public void reload() {
        configuration.reload();
    }

    public URI url() {
        return url;
    }

    @Override
    public void close() {
        shutdown.close();
    }
}
