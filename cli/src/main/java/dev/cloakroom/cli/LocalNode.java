package dev.cloakroom.cli;

import dev.cloakroom.server.Node;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.server.config.Listen;
import dev.cloakroom.sql.Entry;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** A node in this process. Only this class and {@link Demo} know the server, so no other command loads any of it. */
final class LocalNode implements AutoCloseable {
    private @Nullable Node node;
    private boolean closed;

    static String check(Path file) {
        Config config = configured(() -> Config.read(file, Config.Overrides.NONE, System.getenv()));
        config.warnings().forEach(Terminal::error);
        return file + " is valid. Inboxes: "
                + String.join(", ", config.inboxes().byName().keySet()) + ". Stores: "
                + String.join(", ", config.stores().keySet()) + ". Outlets: "
                + String.join(", ", config.outlets().keySet()) + "."
                + (config.isCentral() ? " These hold only until a central configuration is applied." : "")
                + (config.tokens().isEmpty() && !config.isCentral()
                        ? " It has no tokens, so the node listens on loopback only, and anyone there may do anything."
                        : "");
    }

    static void serve(@Nullable Path file, @Nullable Path data, @Nullable String listen) throws InterruptedException {
        Config.Overrides overrides = new Config.Overrides(data, listen == null ? null : listen(listen));
        Config config = configured(
                () -> file == null ? Config.defaults(overrides) : Config.read(file, overrides, System.getenv()));
        LocalNode local = new LocalNode();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (local.stop()) {
                // Being told to stop is no failure, though the JVM would exit with the signal's number.
                Runtime.getRuntime().halt(Main.DONE);
            }
        }));
        Signals.register("HUP", local::reread);
        URI url = local.start(config, step -> {});
        Terminal.print("Cloakroom is ready at " + url);
        Thread.currentThread().join();
    }

    /** A request to stop waits for this, so that it finds all that has been started. */
    synchronized URI start(Config config, Consumer<Entry> steps) {
        if (closed) {
            throw new Failure(Main.FAILED, "Stopped before the start.");
        }
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        node = configured(() -> Node.start(config, steps));
        return node.url();
    }

    @Override
    public void close() {
        stop();
    }

    private synchronized void reread() {
        if (node != null) {
            node.reread();
        }
    }

    /** False if no node was running. */
    private synchronized boolean stop() {
        closed = true;
        if (node == null) {
            return false;
        }
        node.close();
        node = null;
        return true;
    }

    private static Listen listen(String text) {
        try {
            return Listen.parse(text);
        } catch (IllegalArgumentException e) {
            throw new Failure(Main.WRONG_CALL, "--listen " + e.getMessage() + ".");
        }
    }

    private static <T> T configured(Supplier<T> work) {
        try {
            return work.get();
        } catch (ConfigException e) {
            throw new Failure(Main.WRONG_CALL, e.getMessage());
        }
    }
}
