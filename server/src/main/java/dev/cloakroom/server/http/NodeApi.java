package dev.cloakroom.server.http;

import dev.cloakroom.server.Health;
import dev.cloakroom.server.Overview;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import jakarta.jms.JMSException;
import java.util.List;

/** Serves the node's status, the consistency check and the health checks. */
public final class NodeApi implements Api {
    static final List<String> OPEN = List.of("/healthz", "/readyz");

    private final Overview statusService;
    private final Health health;
    private final Slots checks = new Slots(4, "checks");

    public NodeApi(Overview statusService, Health health) {
        this.health = health;
        this.statusService = statusService;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/status", context -> Requests.answer(context, statusService.status()), Need.READ);
        routes.get("/v1/check", context -> check(context, false), Need.READ);
        routes.post("/v1/check/repair", context -> check(context, true), Need.ADMIN);
        // Register HEAD explicitly. Otherwise Javalin would answer it without running the handler.
        for (HandlerType method : List.of(HandlerType.GET, HandlerType.HEAD)) {
            routes.addHttpHandler(method, "/healthz", context -> context.result("ok\n"), Need.NOTHING);
            routes.addHttpHandler(method, "/readyz", this::ready, Need.NOTHING);
        }
    }

    private void check(Context context, boolean repair) throws JMSException {
        Requests.allowOnly(context, List.of("deep"));
        try (Slots.Slot unused = checks.take()) {
            Requests.answer(context, statusService.check(Requests.flag(context, "deep"), repair));
        }
    }

    private void ready(Context context) {
        health.requireReady();
        // A task that serves one folder or partner must not take the whole node out of a load balancer.
        int stopped = health.stoppedTasks();
        context.result(
                stopped == 0
                        ? "ok\n"
                        : "degraded\nBackground tasks that have stopped: " + stopped + ". Run cloakroom status.\n");
    }
}
