package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.sql.Pauses;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.support.service.ServiceHelper;

/** Has each send route take placeholders unless the catalog says that its outlet is paused. */
public final class Valves {
    private final CamelContext camel;
    private final Policies outlets;
    private final Pauses pauses;

    public Valves(CamelContext camel, Services services) {
        this.camel = camel;
        this.outlets = services.outlets();
        this.pauses = services.catalog().pauses();
    }

    /** Attempts that are under way go on to their end. */
    public void pause(String outlet) throws Exception {
        pauses.pause(outlets.require(outlet));
        follow();
    }

    public void resume(String outlet) throws Exception {
        pauses.resume(outlets.require(outlet));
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
