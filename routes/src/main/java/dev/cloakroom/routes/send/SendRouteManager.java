package dev.cloakroom.routes.send;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.PauseDao;
import dev.cloakroom.sql.flow.OutletFlowDao;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.support.service.ServiceHelper;

/**
 * Manages one send route for each outlet. A route consumes placeholders unless the catalog says that its outlet is
 * paused.
 */
public final class SendRouteManager {
    /** A suspended consumer finishes its current receive call, which may still return a placeholder. */
    private static final Duration LAST_RECEIVE_GRACE = Duration.ofSeconds(3);

    private final Map<String, ManagedRoute> routes = new HashMap<>();
    private final Map<ManagedRoute, Instant> retired = new HashMap<>();
    private final CamelContext camel;
    private final SendRouteFactory factory;
    private final XaCoordinator coordinator;
    private final Supplier<OutletPolicies> policies;
    private final Clock clock;
    private final PauseDao pauses;
    private final OutletFlowDao flows;
    private final EventDao events;
    private int routeCounter;

    private record ManagedRoute(String routeId, Runnable onRemoved) {}

    public SendRouteManager(
            CamelContext camel,
            SendRouteFactory factory,
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            Clock clock) {
        this.camel = camel;
        this.factory = factory;
        this.coordinator = coordinator;
        this.policies = policies;
        this.clock = clock;
        this.pauses = catalog.pauses();
        this.flows = catalog.outletFlows();
        this.events = catalog.events();
    }

    /**
     * Adds a route for an outlet, and retires its previous route, if any. The new route starts at the next
     * {@link #reconcile}.
     *
     * @param onRemoved runs after the new route has been retired and its last attempt has ended
     */
    public synchronized void open(String name, Outlet outlet, Runnable onRemoved) throws Exception {
        ManagedRoute route = new ManagedRoute("send-" + name + "." + ++routeCounter, onRemoved);
        try {
            camel.addRoutes(factory.create(
                    route.routeId(), name, outlet, policies.get().of(name).orElseThrow()));
        } catch (Exception e) {
            camel.removeRoute(route.routeId());
            throw e;
        }
        retire(name);
        routes.put(name, route);
    }

    /** Stops the outlet's route from consuming. The route is removed when its running attempts have ended. */
    public synchronized void retire(String name) {
        Optional.ofNullable(routes.remove(name)).ifPresent(route -> {
            ServiceHelper.suspendService(consumer(route));
            retired.put(route, clock.instant());
        });
    }

    /** Pauses or resumes an outlet. Running attempts continue. */
    public void setPaused(String outlet, boolean paused, String actor) throws Exception {
        policies.get().require(outlet);
        String step = paused ? "paused" : "resumed";
        coordinator.run(() -> {
            if (paused ? pauses.pause(outlet) : pauses.resume(outlet)) {
                events.add(List.of(new JournalEntry(
                                JournalTopics.OUTLET,
                                "info",
                                "Outlet " + outlet + " was " + step + " by " + actor + ".")
                        .time(clock.instant())
                        .step(step)
                        .outlet(outlet)
                        .actor(actor)));
            }
        });
        if (!paused) {
            flows.probeNow(outlet, clock.instant());
        }
        reconcile();
    }

    /** Starts, suspends or resumes each route to match the catalog, which any node can change. */
    public synchronized void reconcile() throws Exception {
        Set<String> paused = pauses.outlets();
        Exception failure = null;
        for (Map.Entry<String, ManagedRoute> route : routes.entrySet()) {
            try {
                reconcile(route.getValue(), paused.contains(route.getKey()));
            } catch (Exception e) {
                // A route that cannot start must not stop the others from starting.
                failure = e;
            }
        }
        removeDrained();
        if (failure != null) {
            throw failure;
        }
    }

    private void reconcile(ManagedRoute route, boolean isPaused) throws Exception {
        if (!camel.getRouteController().getRouteStatus(route.routeId()).isStarted()) {
            if (!isPaused && camel.isStarted()) {
                camel.getRouteController().startRoute(route.routeId());
            }
        } else if (isPaused) {
            ServiceHelper.suspendService(consumer(route));
        } else {
            ServiceHelper.resumeService(consumer(route));
        }
    }

    private void removeDrained() throws Exception {
        for (Map.Entry<ManagedRoute, Instant> old : Map.copyOf(retired).entrySet()) {
            String routeId = old.getKey().routeId();
            if (old.getValue().plus(LAST_RECEIVE_GRACE).isBefore(clock.instant())
                    && camel.getInflightRepository().size(routeId) == 0) {
                camel.getRouteController().stopRoute(routeId);
                camel.removeRoute(routeId);
                retired.remove(old.getKey());
                old.getKey().onRemoved().run();
            }
        }
    }

    private Consumer consumer(ManagedRoute route) {
        return requireNonNull(camel.getRoute(route.routeId())).getConsumer();
    }
}
