package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.Reconfiguration;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.util.List;

/** Stores and exports the central configuration. */
public final class ConfigApi implements Api {
    private static final int LARGEST = 1 << 20;

    private final Reconfiguration configuration;
    private final Slots applications = new Slots(2, "configurations");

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
        try (Slots.Slot unused = applications.take()) {
            byte[] yaml = Requests.bytes(context, LARGEST + 1);
            if (yaml.length > LARGEST) {
                throw new ProblemException(
                        ErrorCode.TOO_LARGE, "A configuration can have " + LARGEST + " bytes at most.");
            }
            Requests.answer(context, configuration.apply(yaml, Requests.flag(context, "dryRun"), Gate.actor(context)));
        }
    }
}
