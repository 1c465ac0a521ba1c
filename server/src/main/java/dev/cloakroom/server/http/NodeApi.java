package dev.cloakroom.server.http;

import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.engine.status.StatusService;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import jakarta.jms.JMSException;
import java.util.List;

/** Serves the node's status, the consistency check and the health checks. */
public final class NodeApi implements Api {
    static final List<String> PUBLIC_PATHS = List.of("/healthz", "/readyz");

    private final StatusService statusService;
    private final HealthChecker health;
    private final ConcurrencyLimit checks = new ConcurrencyLimit(4, "checks");

    public NodeApi(StatusService statusService, HealthChecker health) {
        this.health = health;
        this.statusService = statusService;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/status", context -> Requests.respond(context, statusService.status()), RequiredPermission.READ);
        routes.get("/v1/check", context -> check(context, false), RequiredPermission.READ);
        routes.post("/v1/check/repair", context -> check(context, true), RequiredPermission.ADMIN);
        // Register HEAD explicitly. Otherwise Javalin would answer it without running the handler.
        for (HandlerType method : List.of(HandlerType.GET, HandlerType.HEAD)) {
            routes.addHttpHandler(method, "/healthz", context -> context.result("ok\n"), RequiredPermission.NOTHING);
            routes.addHttpHandler(method, "/readyz", this::ready, RequiredPermission.NOTHING);
        }
    }

    private void check(Context context, boolean repair) throws JMSException {
        Requests.allowOnly(context, List.of("deep"));
        try (ConcurrencyLimit.Slot unused = checks.acquire()) {
            Requests.respond(context, statusService.check(Requests.flag(context, "deep"), repair));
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
