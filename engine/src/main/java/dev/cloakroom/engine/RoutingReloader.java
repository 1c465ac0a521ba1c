package dev.cloakroom.engine;

import dev.cloakroom.engine.outlet.OutletManager;
import dev.cloakroom.engine.settings.CurrentRouting;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.sql.Catalog;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a running engine from one routing to the next. */
final class RoutingReloader {
    private static final Logger LOG = LoggerFactory.getLogger(RoutingReloader.class);

    private final CurrentRouting routing;
    private final QueueAdmin queues;
    private final OutletManager outlets;
    private final Catalog catalog;
    private final String instanceId;
    private final Clock clock;
    private volatile boolean hasApplied;

    RoutingReloader(
            CurrentRouting routing,
            QueueAdmin queues,
            OutletManager outlets,
            Catalog catalog,
            String instanceId,
            Clock clock) {
        this.routing = routing;
        this.queues = queues;
        this.outlets = outlets;
        this.catalog = catalog;
        this.instanceId = instanceId;
        this.clock = clock;
    }

    /**
     * The order matters: an outlet must have its queue, and be known to the other nodes, before a delivery is created
     * for it.
     */
    synchronized void apply(Routing next, @Nullable Long centralVersion, BackgroundTask afterQueuesExist)
            throws Exception {
        Set<String> oldAndNewOutlets = new HashSet<>(routing.get().outlets().keySet());
        oldAndNewOutlets.addAll(next.outlets().keySet());
        queues.create(next.outlets().keySet(), next.consumerQueues().keySet());
        afterQueuesExist.run();
        catalog.nodes().recordOutlets(instanceId, oldAndNewOutlets, null);
        routing.set(next);
        outlets.apply(next.outlets());
        catalog.nodes().recordOutlets(instanceId, next.outlets().keySet(), centralVersion);
        suspendDeliveriesWithoutOutlet();
        hasApplied = true;
    }

    boolean hasApplied() {
        return hasApplied;
    }

    void suspendDeliveriesWithoutOutlet() {
        int count = catalog.deliveryStates().suspendWithoutOutlet(clock.instant());
        if (count > 0) {
            LOG.warn("{} deliveries are suspended, because their outlet is no longer in the configuration", count);
        }
    }
}
