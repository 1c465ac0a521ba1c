package dev.cloakroom.server.http;

import dev.cloakroom.engine.EngineApi;
import dev.cloakroom.protocol.AlertList;
import dev.cloakroom.protocol.ExpectedFileList;
import dev.cloakroom.sql.alert.AlertDao;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.function.Supplier;

/** Lists the alerts that are firing and the expected files, and tests a receiver. A test that fails is still a successful request. */
public final class AlertApi implements Api {
    private final AlertDao alerts;
    private final EngineApi.Alerting alerting;
    private final ConcurrencyLimit tests = new ConcurrencyLimit(4, "alert tests");

    public AlertApi(AlertDao alerts, EngineApi.Alerting alerting) {
        this.alerts = alerts;
        this.alerting = alerting;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get(
                "/v1/alerts",
                context -> respond(context, () -> new AlertList(alerts.firing())),
                RequiredPermission.READ);
        routes.get(
                "/v1/expectations",
                context -> respond(
                        context,
                        () -> new ExpectedFileList(alerting.expectedFiles().list())),
                RequiredPermission.READ);
        routes.post("/v1/alerts/{name}/test", this::test, RequiredPermission.OPERATE);
    }

    private void test(Context context) {
        try (ConcurrencyLimit.Slot unused = tests.acquire()) {
            respond(context, () -> alerting.sender().test(context.pathParam("name")));
        }
    }

    private static void respond(Context context, Supplier<Object> body) {
        Requests.allowOnly(context, List.of());
        Requests.respond(context, body.get());
    }
}
