package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.Reconfiguration;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;

/** Stores and exports the central configuration. */
public final class ConfigApi implements Api {
    private static final int MAX_CONFIG_BYTES = 1 << 20;

    private final Reconfiguration configuration;
    private final Slots applyLimit = new Slots(2, "configuration changes");

    public ConfigApi(Reconfiguration configuration) {
        this.configuration = configuration;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/config", context -> Requests.answer(context, configuration.stored()), Need.ADMIN);
        routes.post("/v1/config", this::apply, Need.ADMIN);
    }

    private void apply(Context context) {
        Requests.allowOnly(context, List.of("dryRun"));
        try (Slots.Slot unused = applyLimit.take()) {
            byte[] yaml = Requests.bytes(context, MAX_CONFIG_BYTES + 1);
            if (yaml.length > MAX_CONFIG_BYTES) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE, "A configuration can have " + MAX_CONFIG_BYTES + " bytes at most.");
            }
            Requests.answer(context, configuration.apply(yaml, Requests.flag(context, "dryRun"), Gate.actor(context)));
        }
    }
}
