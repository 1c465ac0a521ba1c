package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.reload.ConfigReloader;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;

/** Stores and exports the central configuration. */
public final class ConfigApi implements Api {
    private static final int MAX_CONFIG_BYTES = 1 << 20;

    private final ConfigReloader configuration;
    private final ConcurrencyLimit applyLimit = new ConcurrencyLimit(2, "configuration changes");

    public ConfigApi(ConfigReloader configuration) {
        this.configuration = configuration;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/config", this::export, RequiredPermission.ADMIN);
        routes.post("/v1/config", this::apply, RequiredPermission.ADMIN);
    }

    private void export(Context context) {
        AuditFilter.recordAction(context, "config-export");
        Requests.respond(context, configuration.stored());
    }

    private void apply(Context context) {
        Requests.allowOnly(context, List.of("dryRun"));
        try (ConcurrencyLimit.Slot unused = applyLimit.acquire()) {
            byte[] yaml = Requests.bytes(context, MAX_CONFIG_BYTES + 1);
            if (yaml.length > MAX_CONFIG_BYTES) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE, "A configuration can have " + MAX_CONFIG_BYTES + " bytes at most.");
            }
            Requests.respond(
                    context, configuration.apply(yaml, Requests.flag(context, "dryRun"), AuthFilter.actor(context)));
        }
    }
}
