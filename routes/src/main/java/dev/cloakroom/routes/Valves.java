package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Pauses;
import dev.cloakroom.sql.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.support.service.ServiceHelper;

/** Keeps a send route for each outlet, and has it take placeholders unless the catalog says that the outlet is paused. */
public final class Valves {
    /** A suspended consumer ends the receive that it is in, which may yet bring it a placeholder. */
    private static final Duration LAST_RECEIVE = Duration.ofSeconds(3);

    private final Map<String, Line> lines = new HashMap<>();
    private final Map<Line, Instant> retired = new HashMap<>();
    private final CamelContext camel;
    private int serial;

    private record Line(String route, Runnable afterwards) {}

    private final Pauses pauses;
    private final CrashLoopGuard guard;
    private final Services services;

    public Valves(CamelContext camel, Services services, CrashLoopGuard guard) {
        this.guard = guard;
        this.camel = camel;
        this.services = services;

        this.pauses = services.catalog().pauses();
    }

    /**
     * Gives an outlet a route, in place of any that it has. That starts with the next {@link #follow}.
     *
     * @param afterwards is run once the route has been retired, and its last attempt has ended
     */
    public synchronized void open(String name, Outlet outlet, Runnable afterwards) throws Exception {
        Line line = new Line("send-" + name + "." + ++serial, afterwards);
        try {
            camel.addRoutes(new SendRoute(line.route(), name, outlet, services, guard));
        } catch (Exception e) {
            camel.removeRoute(line.route());
            throw e;
        }
        retire(name);
        lines.put(name, line);
    }

    /** Its route takes no more placeholders, and is removed when it has finished with those that it has. */
    public synchronized void retire(String name) {
        Optional.ofNullable(lines.remove(name)).ifPresent(line -> {
            ServiceHelper.suspendService(consumer(line));
            retired.put(line, services.now());
        });
    }

    /** Attempts that are under way go on to their end. */
    public void turn(String outlet, boolean paused, String actor) throws Exception {
        services.outlets().require(outlet);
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
        Exception failure = null;
        for (Map.Entry<String, Line> line : lines.entrySet()) {
            try {
                follow(line.getValue(), paused.contains(line.getKey()));
            } catch (Exception e) {
                // A route that cannot start keeps no other from starting.
                failure = e;
            }
        }
        removeDrained();
        if (failure != null) {
            throw failure;
        }
    }

    private void follow(Line line, boolean isPaused) throws Exception {
        if (!camel.getRouteController().getRouteStatus(line.route()).isStarted()) {
            if (!isPaused && camel.isStarted()) {
                camel.getRouteController().startRoute(line.route());
            }
        } else if (isPaused) {
            ServiceHelper.suspendService(consumer(line));
        } else {
            ServiceHelper.resumeService(consumer(line));
        }
    }

    private void removeDrained() throws Exception {
        for (Map.Entry<Line, Instant> old : Map.copyOf(retired).entrySet()) {
            String route = old.getKey().route();
            if (old.getValue().plus(LAST_RECEIVE).isBefore(services.now())
                    && camel.getInflightRepository().size(route) == 0) {
                camel.getRouteController().stopRoute(route);
                camel.removeRoute(route);
                retired.remove(old.getKey());
                old.getKey().afterwards().run();
            }
        }
    }

    private Consumer consumer(Line line) {
        return requireNonNull(camel.getRoute(line.route())).getConsumer();
    }
}
