package dev.cloakroom.engine.outlet;

import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.plugin.PluginException;
import dev.cloakroom.engine.plugin.PluginInvoker;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.journal.Spans;
import dev.cloakroom.protocol.OutletTestResult;
import dev.cloakroom.routes.flow.RateLimiter;
import dev.cloakroom.routes.send.SendRouteManager;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.xa.TimeLimiter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the configured outlets open. Opening one does not need its destination, so one that is down stops no other. */
public final class OutletManager implements AutoCloseable {
    private static final String CLEANUP_WARNING = "unfinished clean-up";
    private static final PluginInvoker TESTS = new PluginInvoker(Duration.ofSeconds(45));

    private final Map<String, ManagedOutlet> current = new ConcurrentHashMap<>();
    private final SendRouteManager sendRoutes;
    private final RateLimiter limiter;
    private final Spans spans;
    private final BasicPluginContext.Environment environment;
    private final OutletResources resources;
    private final Map<String, Object> versions = new HashMap<>();
    private final Set<ManagedOutlet> open = ConcurrentHashMap.newKeySet();

    public OutletManager(
            SendRouteManager sendRoutes,
            RateLimiter limiter,
            Spans spans,
            BasicPluginContext.Environment environment,
            OutletResources resources) {
        this.sendRoutes = sendRoutes;
        this.limiter = limiter;
        this.spans = spans;
        this.environment = environment;
        this.resources = resources;
    }

    /**
     * Opens new and changed outlets. A changed or removed outlet finishes its running attempts, and is then closed.
     *
     * @throws Exception if an outlet's route cannot be added, after all the others have been
     */
    public void apply(Map<String, OutletSettings> outlets) throws Exception {
        versions.keySet().stream().filter(name -> !outlets.containsKey(name)).forEach(sendRoutes::retire);
        versions.keySet().retainAll(outlets.keySet());
        current.keySet().retainAll(outlets.keySet());
        Exception failure = null;
        for (Map.Entry<String, OutletSettings> entry : outlets.entrySet()) {
            OutletSettings settings = entry.getValue();
            if (!settings.version().equals(versions.get(entry.getKey()))) {
                try {
                    start(entry.getKey(), settings);
                    versions.put(entry.getKey(), settings.version());
                } catch (Exception e) {
                    failure = e;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Warns for a week of what a removed outlet has left at its destination, because only that outlet can remove it. */
    public void warnOfUnfinishedCleanup() {
        Map<String, String> notes = resources
                .cleanupRecords()
                .findWithoutOutlet(environment.clock().instant().minus(Duration.ofDays(7)));
        if (notes.isEmpty()) {
            environment.warnings().clear(CLEANUP_WARNING);
        }
        notes.forEach((outlet, note) -> environment
                .warnings()
                .raise(
                        CLEANUP_WARNING,
                        "Outlet " + outlet + " was removed before it had cleaned up an unfinished upload: " + note
                                + ". Add the outlet again for a minute, or remove that by hand."));
    }

    /** Tests an outlet's destination from this node. Returns empty if there is no such outlet. */
    public Optional<OutletTestResult> test(String name) {
        return Optional.ofNullable(current.get(name)).map(outlet -> {
            try {
                return TESTS.call(outlet.classLoader(), () -> {
                    try {
                        return new OutletTestResult(name, true, null, outlet.test());
                    } catch (DeliveryException e) {
                        return new OutletTestResult(
                                name, false, e.error().code(), e.error().description());
                    }
                });
            } catch (PluginException e) {
                return new OutletTestResult(name, false, "io-error", "The test has failed: " + e.getMessage() + ".");
            }
        });
    }

    @Override
    public void close() {
        open.forEach(this::stop);
    }

    private void start(String name, OutletSettings settings) throws Exception {
        ManagedOutlet outlet = new ManagedOutlet(
                name,
                settings.definition(),
                () -> new NodeOutletContext(name, environment, resources),
                environment.warnings());
        open.add(outlet);
        try {
            Outlet limited = limiter.limit(outlet, settings.policy());
            sendRoutes.open(
                    name,
                    settings.steps().isEmpty()
                            ? limited
                            : new StepOutlet(limited, settings.steps(), resources, spans, environment.clock()),
                    () -> TimeLimiter.closeInBackground(() -> stop(outlet)));
            current.put(name, outlet);
        } catch (Exception | Error e) {
            stop(outlet);
            throw e;
        }
    }

    private void stop(ManagedOutlet outlet) {
        if (open.remove(outlet)) {
            outlet.close();
        }
    }
}
