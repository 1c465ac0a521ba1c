package dev.cloakroom.server.http;

import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.notifier.operator.OperatorService;
import dev.cloakroom.notifier.operator.TerminationService;
import dev.cloakroom.protocol.Valve;
import dev.cloakroom.routes.send.SendRouteManager;
import dev.cloakroom.sql.Catalog;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves the operator commands: retry, terminate, resend, redirect, pause and resume. */
public final class OperatorApi implements Api {
    private final Catalog catalog;
    private final OperatorService operations;
    private final TerminationService terminations;
    private final SendRouteManager sendRoutes;
    private final ConcurrencyLimit bulk = new ConcurrencyLimit(4, "operations on all suspended deliveries");

    public OperatorApi(
            Catalog catalog, OperatorService operations, TerminationService terminations, SendRouteManager sendRoutes) {
        this.catalog = catalog;
        this.operations = operations;
        this.terminations = terminations;
        this.sendRoutes = sendRoutes;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        BiConsumer<String, Handler> post = (path, handler) -> routes.post(path, handler, RequiredPermission.OPERATE);
        post.accept(
                "/v1/messages/{id}/retry",
                context ->
                        onOneMessage(context, id -> operations.retry(id, scope(context, "outlet", "code", "dryRun"))));
        post.accept("/v1/messages/{id}/terminate", this::terminate);
        routes.get("/v1/messages/{id}/terminate/preview", this::preview, RequiredPermission.OPERATE);
        post.accept("/v1/messages/{id}/resend", context -> {
            onOneMessage(context, id -> operations.resend(id, scope(context, "outlet")));
        });
        post.accept(
                "/v1/messages/{id}/redirect",
                context -> onOneMessage(
                        context,
                        id -> operations.redirect(
                                id, scope(context, "outlet", "code", "dryRun", "to"), target(context))));
        post.accept(
                "/v1/suspended/redirect",
                context -> onAllSuspended(
                        context, scope -> operations.redirectAll(scope, target(context)), "dryRun", "to"));
        post.accept("/v1/suspended/retry", context -> onAllSuspended(context, operations::retryAll, "dryRun"));
        post.accept(
                "/v1/suspended/terminate",
                context -> onAllSuspended(
                        context,
                        scope -> terminations.terminateAll(scope, confirmation(context)),
                        "dryRun",
                        "confirm"));
        routes.get(
                "/v1/suspended/terminate/preview",
                context -> onAllSuspended(context, terminations::previewAll),
                RequiredPermission.OPERATE);
        post.accept("/v1/outlets/{outlet}/pause", context -> setPaused(context, true));
        post.accept("/v1/outlets/{outlet}/resume", context -> setPaused(context, false));
    }

    private void onOneMessage(Context context, Consumer<UUID> operation) {
        UUID id = MessageApi.find(catalog, Requests.id(context)).id();
        operation.accept(id);
        Requests.respond(context, MessageApi.find(catalog, id));
    }

    private void terminate(Context context) {
        onOneMessage(
                context,
                id -> terminations.terminate(
                        id, scope(context, "outlet", "code", "dryRun", "confirm"), confirmation(context)));
    }

    private void preview(Context context) {
        CommandScope scope = scope(context, "outlet", "code");
        Requests.respond(
                context,
                terminations.preview(
                        MessageApi.find(catalog, Requests.id(context)).id(), scope));
    }

    private void onAllSuspended(Context context, Function<CommandScope, Object> operation, String... moreParameters) {
        String[] parameters = Stream.concat(Stream.of("outlet", "code", "before"), Stream.of(moreParameters))
                .toArray(String[]::new);
        try (ConcurrencyLimit.Slot unused = bulk.acquire()) {
            Requests.respond(context, operation.apply(scope(context, parameters)));
        }
    }

    private static String target(Context context) {
        return Requests.parameter(context, "to", Function.identity())
                .orElseThrow(() -> Requests.badRequest("The parameter to must name the outlet to redirect to."));
    }

    private static @Nullable String confirmation(Context context) {
        return Requests.parameter(context, "confirm", Function.identity()).orElse(null);
    }

    private void setPaused(Context context, boolean paused) throws Exception {
        Requests.allowOnly(context, List.of());
        String outlet = context.pathParam("outlet");
        sendRoutes.setPaused(outlet, paused, AuthFilter.actor(context));
        Requests.respond(context, new Valve(outlet, paused));
    }

    /**
     * Rejects a request body. Filters in a body would be ignored, so the command would affect far more than intended.
     */
    private static CommandScope scope(Context context, String... parameters) {
        Requests.allowOnly(context, List.of(parameters));
        if (!Requests.text(context).matches("\\s*(\\{\\s*})?\\s*")) {
            throw Requests.badRequest("This request must have no body. Put its parameters in the URL's query.");
        }
        return new CommandScope(
                Requests.parameter(context, "outlet", Function.identity()).orElse(null),
                Requests.parameter(context, "code", Function.identity()).orElse(null),
                Requests.parameter(context, "before", Requests::time).orElse(null),
                Requests.flag(context, "dryRun"),
                AuthFilter.actor(context));
    }
}
