package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.Overview;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import jakarta.jms.JMSException;
import java.util.List;

/** Answers for the node as a whole. */
public final class NodeApi implements Api {
    private final Overview overview;
    private final Slots checks = new Slots(4, "checks");

    public NodeApi(Overview overview) {
        this.overview = overview;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/status", context -> Requests.answer(context, overview.status()));
        routes.get("/v1/check", this::check);
        routes.get("/healthz", context -> context.result("ok\n"));
        routes.get("/readyz", this::ready);
        // Left alone, Javalin answers 200 to a HEAD without asking.
        routes.head("/readyz", this::ready);
    }

    private void check(Context context) throws JMSException {
        Requests.allowOnly(context, List.of("deep"));
        try (Slots.Slot unused = checks.take()) {
            Requests.answer(context, overview.check(Requests.flag(context, "deep")));
        }
    }

    private void ready(Context context) {
        List<String> obstacles = overview.obstacles();
        if (!obstacles.isEmpty()) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, String.join(" ", obstacles));
        }
        context.result("ok\n");
    }
}
