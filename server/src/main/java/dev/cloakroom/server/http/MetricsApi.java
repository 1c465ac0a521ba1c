package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.server.monitor.MetricsExporter;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Serves the metrics and the OpenAPI document. */
public final class MetricsApi implements Api {
    private final MetricsExporter metrics;
    private final ConcurrencyLimit scrapes = new ConcurrencyLimit(8, "scrapes");

    public MetricsApi(MetricsExporter metrics) {
        this.metrics = metrics;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/metrics", this::scrape, RequiredPermission.READ);
        routes.get("/openapi.json", MetricsApi::serveOpenApi, RequiredPermission.TOKEN);
    }

    private void scrape(Context context) {
        try (ConcurrencyLimit.Slot unused = scrapes.acquire()) {
            context.contentType("text/plain; version=0.0.4; charset=utf-8").result(metrics.scrape());
        }
    }

    private static void serveOpenApi(Context context) throws IOException {
        Requests.respond(
                context,
                new Load(LoadSettings.builder()
                                .setMaxAliasesForCollections(1_000)
                                .build())
                        .loadFromString(IOUtils.resourceToString("/dev/cloakroom/server/openapi.yaml", UTF_8)));
    }
}
