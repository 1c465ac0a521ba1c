package dev.cloakroom.server;

import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.Entry;
import java.net.URI;
import java.util.function.Consumer;

/** A running Cloakroom. A JVM can start only one. */
public final class Node implements AutoCloseable {

    private final Parts parts;
    private final URI url;

    private Node(Parts parts, URI url) {
        this.parts = parts;
        this.url = url;
    }

    /**
     * Starts a node, and returns when it has settled what its predecessor left and takes uploads.
     *
     * @param steps hears of all that happens to messages
     * @throws ConfigException or {@link StartException}, with all that had started stopped again
     */
    public static Node start(Config config, Consumer<Entry> steps) {
        Parts parts = new Parts();
        try {
            return new Node(parts, Parts.step("The node cannot start", () -> new Wiring(config, steps, parts).start()));
        } catch (RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    public URI url() {
        return url;
    }

    @Override
    public void close() {
        parts.close();
    }
}
