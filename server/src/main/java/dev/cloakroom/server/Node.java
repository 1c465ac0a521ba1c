package dev.cloakroom.server;

import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.Entry;
import java.net.URI;
import java.util.function.Consumer;

/** A running Cloakroom. A JVM can start only one. */
public final class Node implements AutoCloseable {

    private final Parts parts;
    private final URI url;

    private final Reconfiguration configuration;

    private Node(Parts parts, URI url, Reconfiguration configuration) {
        this.configuration = configuration;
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
            return Parts.step("The node cannot start", () -> {
                Foundation base = Foundation.lay(config, steps, parts);
                return new Node(parts, base.url(), new Wiring(base, parts).start());
            });
        } catch (RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    /** Has it read its inboxes, outlets, rules and tokens again. If they are wrong, it says so in its log and changes nothing. */
    public void reread() {
        configuration.reread();
    }

    public URI url() {
        return url;
    }

    @Override
    public void close() {
        parts.close();
    }
}
