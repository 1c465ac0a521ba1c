package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ConfiguredNames;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.delivery.PauseDao;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;
import java.util.function.Supplier;

/** Lists the inboxes and outlets, so that a client can tell a misspelt name from an empty result. */
public final class ConfiguredNamesApi implements Api {
    private final Supplier<Config> settings;
    private final PauseDao pauses;

    public ConfiguredNamesApi(Supplier<Config> settings, PauseDao pauses) {
        this.settings = settings;
        this.pauses = pauses;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/names", this::list, RequiredPermission.READ);
    }

    private void list(Context context) {
        Config config = settings.get();
        Requests.respond(
                context,
                new ConfiguredNames(
                        List.copyOf(config.routing().inboxes().keySet()),
                        List.copyOf(config.routing().outlets().keySet()),
                        pauses.outlets().stream().sorted().toList()));
    }
}
