package dev.cloakroom.cli;

import dev.cloakroom.engine.plugin.Plugins;
import dev.cloakroom.server.boot.Node;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.journal.JournalEntry;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Runs a node in this process. Only the commands that need it depend on the server module, so that the other commands
 * load none of its classes.
 */
final class LocalNode implements AutoCloseable {
    private @Nullable Node node;
    private boolean closed;

    static String check(Path file) {
        Config config = reportingConfigErrors(() -> Config.read(file, Config.Overrides.NONE, System.getenv()));
        config.warnings().forEach(Terminal::error);
        if (!config.pluginFailures().isEmpty()) {
            throw new CommandException(
                    Main.EXIT_USAGE, String.join(" ", config.pluginFailures().values()));
        }
        config.plugins().problems().forEach(Terminal::error);
        return file + " is valid. Inboxes: "
                + String.join(", ", config.routing().inboxes().keySet()) + ". Stores: "
                + String.join(", ", config.stores().keySet()) + ". Outlets: "
                + String.join(", ", config.routing().outlets().keySet()) + "."
                + (config.isCentral() ? " These settings are used only until a central configuration is applied." : "")
                + (config.tokens().isEmpty() && !config.isCentral()
                        ? " It has no tokens, so the node listens on loopback only,"
                                + " and every local user has full access."
                        : "");
    }

    static PluginsCommand.Listing listPlugins(@Nullable Path file) {
        Plugins plugins = reportingConfigErrors(() -> Config.loadPlugins(file, System.getenv()));
        return new PluginsCommand.Listing(
                plugins.types().stream()
                        .map(type -> new PluginsCommand.Item(type.kind().name(), type.name(), type.jar()))
                        .toList(),
                plugins.problems());
    }

    static void serve(@Nullable Path file, @Nullable Path data, @Nullable String listen) throws InterruptedException {
        Config.Overrides overrides = new Config.Overrides(data, listen == null ? null : parseListenAddress(listen));
        Config config = reportingConfigErrors(
                () -> file == null ? Config.defaults(overrides) : Config.read(file, overrides, System.getenv()));
        LocalNode local = new LocalNode();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (local.stop()) {
                // A requested shutdown is a success, but the JVM would exit with a status based on the signal.
                Runtime.getRuntime().halt(Main.EXIT_OK);
            }
        }));
        Signals.register("HUP", local::reloadConfig);
        URI url = local.start(config, step -> {});
        Terminal.print("Cloakroom is ready at " + url);
        Thread.currentThread().join();
    }

    /** Starts the node. It is synchronized so that a concurrent stop waits, and then stops all that was started. */
    synchronized URI start(Config config, Consumer<JournalEntry> steps) {
        if (closed) {
            throw new CommandException(Main.EXIT_FAILED, "The node was stopped before it had started.");
        }
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        node = reportingConfigErrors(() -> Node.start(config, steps));
        return node.url();
    }

    @Override
    public void close() {
        stop();
    }

    private synchronized void reloadConfig() {
        if (node != null) {
            node.reload();
        }
    }

    /** Stops the node. Returns false if it was not running. */
    private synchronized boolean stop() {
        closed = true;
        if (node == null) {
            return false;
        }
        node.close();
        node = null;
        return true;
    }

    private static ListenAddress parseListenAddress(String text) {
        try {
            return ListenAddress.parse(text);
        } catch (IllegalArgumentException e) {
            throw new CommandException(Main.EXIT_USAGE, "--listen " + e.getMessage() + ".");
        }
    }

    private static <T> T reportingConfigErrors(Supplier<T> action) {
        try {
            return action.get();
        } catch (ConfigException e) {
            throw new CommandException(Main.EXIT_USAGE, e.getMessage());
        }
    }
}
