package dev.cloakroom.engine.outlet;

import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.routes.send.SendRouteManager;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.xa.TimeLimiter;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the configured outlets open. Opening one does not need its destination, so one that is down stops no other. */
public final class OutletManager implements AutoCloseable {
    private final SendRouteManager sendRoutes;
    private final BasicPluginContext.Environment environment;
    private final OutletResources resources;
    private final Map<String, Object> versions = new HashMap<>();
    private final Set<ManagedOutlet> open = ConcurrentHashMap.newKeySet();

    public OutletManager(
            SendRouteManager sendRoutes, BasicPluginContext.Environment environment, OutletResources resources) {
        this.sendRoutes = sendRoutes;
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
        Exception failure = null;
        for (Map.Entry<String, OutletSettings> entry : outlets.entrySet()) {
            OutletSettings settings = entry.getValue();
            if (!settings.version().equals(versions.get(entry.getKey()))) {
                try {
                    start(entry.getKey(), settings.definition());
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

    @Override
    public void close() {
        open.forEach(this::stop);
    }

    private void start(String name, OutletDefinition definition) throws Exception {
        ManagedOutlet outlet = new ManagedOutlet(
                name, definition, () -> new NodeOutletContext(name, environment, resources), environment.warnings());
        open.add(outlet);
        try {
            sendRoutes.open(name, outlet, () -> TimeLimiter.closeInBackground(() -> stop(outlet)));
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
