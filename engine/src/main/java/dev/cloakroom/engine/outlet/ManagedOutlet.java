package dev.cloakroom.engine.outlet;

import dev.cloakroom.engine.plugin.PluginException;
import dev.cloakroom.engine.plugin.PluginInvoker;
import dev.cloakroom.engine.plugin.TimeLimitedOutlet;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An outlet together with its context. If the outlet cannot be opened, only its own attempts fail, and each of them tries
 * to open it again.
 */
final class ManagedOutlet implements Outlet {
    private static final PluginInvoker CALLS = new PluginInvoker(Duration.ofSeconds(30));

    private final String name;
    private final OutletDefinition definition;
    private final Supplier<NodeOutletContext> contexts;
    private final Warnings warnings;
    private final String warningKey;
    private volatile @Nullable Opened opened;

    /** True until the plug-in returns, which may be long after the timeout. Its late result is then closed. */
    private volatile boolean isOpening;

    private record Opened(Outlet outlet, boolean canShareTransaction, NodeOutletContext context)
            implements AutoCloseable {
        @Override
        public void close() {
            context.closeWith(outlet);
        }
    }

    /** Makes the first attempt to open the outlet, so that recovery knows its folder or database. */
    ManagedOutlet(String name, OutletDefinition definition, Supplier<NodeOutletContext> contexts, Warnings warnings) {
        this.name = name;
        this.definition = definition;
        this.contexts = contexts;
        this.warnings = warnings;
        this.warningKey = "opening outlet " + name + " " + UUID.randomUUID();
        try {
            open();
        } catch (DeliveryException e) {
            // It has been raised as a warning.
        }
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        return open().send(attempt, payload);
    }

    @Override
    public String test() throws DeliveryException, IOException {
        return open().test();
    }

    @Override
    public boolean canShareTransaction() {
        Opened current = opened;
        return current != null && current.canShareTransaction();
    }

    /** The outlet's tasks end before it is closed, and its folders and databases after. */
    @Override
    public void close() {
        warnings.clear(warningKey);
        Opened current = opened;
        if (current != null) {
            current.close();
        }
    }

    ClassLoader classLoader() {
        return definition.getClass().getClassLoader();
    }

    private synchronized Outlet open() throws DeliveryException {
        Opened current = opened;
        if (current != null) {
            return current.outlet();
        }
        if (isOpening) {
            throw DeliveryException.retryable(
                    "io-error", "Outlet " + name + " cannot be opened: its plug-in has not returned.");
        }
        NodeOutletContext context = contexts.get();
        try {
            current = CALLS.call(classLoader(), () -> {
                isOpening = true;
                try {
                    Outlet outlet = definition.open(context);
                    return new Opened(withTimeout(outlet), outlet.canShareTransaction(), context);
                } finally {
                    isOpening = false;
                }
            });
        } catch (PluginException | ConfigException e) {
            context.close();
            String sentence = "Outlet " + name + " cannot be opened: " + Failures.describe(e) + ".";
            warnings.raise(warningKey, sentence);
            throw DeliveryException.retryable("io-error", sentence);
        }
        warnings.clear(warningKey);
        opened = current;
        return current.outlet();
    }

    private Outlet withTimeout(Outlet outlet) {
        return definition
                .idleTimeout()
                .<Outlet>map(timeout -> new TimeLimitedOutlet(name, outlet, timeout))
                .orElse(outlet);
    }
}
