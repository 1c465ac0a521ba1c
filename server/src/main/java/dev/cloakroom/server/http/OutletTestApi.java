package dev.cloakroom.server.http;

import dev.cloakroom.engine.outlet.OutletManager;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.function.Supplier;

/** Tests an outlet's destination. A test that fails is still a successful request. */
public final class OutletTestApi implements Api {
    private final OutletManager outlets;
    private final Supplier<Routing> routing;
    private final ConcurrencyLimit tests = new ConcurrencyLimit(4, "outlet tests");

    public OutletTestApi(OutletManager outlets, Supplier<Routing> routing) {
        this.outlets = outlets;
        this.routing = routing;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.post("/v1/outlets/{outlet}/test", this::test, RequiredPermission.OPERATE);
    }

    private void test(Context context) {
        Requests.allowOnly(context, List.of());
        String name = routing.get().requireOutlet(context.pathParam("outlet"));
        try (ConcurrencyLimit.Slot unused = tests.acquire()) {
            Requests.respond(
                    context,
                    outlets.test(name)
                            .orElseThrow(() -> new ProblemException(
                                    ErrorCode.UNAVAILABLE, "Outlet " + name + " is not open yet. Try again shortly.")));
        }
    }
}
