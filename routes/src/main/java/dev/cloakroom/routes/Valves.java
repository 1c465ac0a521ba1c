package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Pauses;
import dev.cloakroom.sql.Topics;
import java.util.List;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.support.service.ServiceHelper;

/** Has each send route take placeholders unless the catalog says that its outlet is paused. */
public final class Valves {
    private final CamelContext camel;
    private final Policies outlets;
    private final Pauses pauses;
    private final Services services;

    public Valves(CamelContext camel, Services services) {
        this.camel = camel;
        this.services = services;
        this.outlets = services.outlets();
        this.pauses = services.catalog().pauses();
    }

    /** Attempts that are under way go on to their end. */
    public void turn(String outlet, boolean paused, String actor) throws Exception {
        outlets.require(outlet);
        String step = paused ? "paused" : "resumed";
        services.coordinator().run(() -> {
            if (paused ? pauses.pause(outlet) : pauses.resume(outlet)) {
                services.catalog()
                        .events()
                        .add(List.of(new Entry(
                                        Topics.OUTLET,
                                        "info",
                                        "Outlet " + outlet + " is " + step + " by " + actor + ".")
                                .step(step)
                                .outlet(outlet)
                                .actor(actor)));
            }
        });
        follow();
    }

    /** Makes the routes agree with the catalog, which any node can change. */
    public synchronized void follow() throws Exception {
        Set<String> paused = pauses.outlets();
        for (String outlet : outlets.names()) {
            String route = SendRoute.id(outlet);
            if (camel.getRouteController().getRouteStatus(route).isStarted()) {
                Consumer consumer = requireNonNull(camel.getRoute(route)).getConsumer();
                if (paused.contains(outlet)) {
                    ServiceHelper.suspendService(consumer);
                } else {
                    ServiceHelper.resumeService(consumer);
                }
            } else if (!paused.contains(outlet) && camel.isStarted()) {
                camel.getRouteController().startRoute(route);
            }
        }
    }
}
