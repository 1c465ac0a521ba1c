package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.server.monitor.Metrics;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Serves the metrics and the OpenAPI document. */
public final class MachineApi implements Api {
    private final Metrics metrics;
    private final Slots scrapes = new Slots(8, "scrapes");

    public MachineApi(Metrics metrics) {
        this.metrics = metrics;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/metrics", this::scrape, Need.READ);
        routes.get("/openapi.json", MachineApi::serveOpenApi, Need.TOKEN);
    }

    private void scrape(Context context) {
        try (Slots.Slot unused = scrapes.take()) {
            context.contentType("text/plain; version=0.0.4; charset=utf-8").result(metrics.scrape());
        }
    }

    private static void serveOpenApi(Context context) throws IOException {
        Requests.answer(
                context,
                new Load(LoadSettings.builder()
                                .setMaxAliasesForCollections(1_000)
                                .build())
                        .loadFromString(IOUtils.resourceToString("/dev/cloakroom/server/openapi.yaml", UTF_8)));
    }
}
