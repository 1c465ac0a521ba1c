package dev.cloakroom.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.journal.AuditStore;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.notifier.operator.ErasureService;
import dev.cloakroom.protocol.Erasure;
import dev.cloakroom.protocol.ErasureRequest;
import dev.cloakroom.protocol.Json;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Lists the audit log, and erases messages. */
public final class AuditApi implements Api {
    private final AuditStore store;
    private final AuditLog log;
    private final ErasureService erasures;
    private final ConcurrencyLimit erasureLimit = new ConcurrencyLimit(2, "erasures");

    public AuditApi(AuditStore store, AuditLog log, ErasureService erasures) {
        this.store = store;
        this.log = log;
        this.erasures = erasures;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/audit", this::list, RequiredPermission.READ);
        routes.post("/v1/erasures", this::erase, RequiredPermission.ADMIN);
    }

    private void list(Context context) {
        Requests.allowOnly(context, List.of("since", "actor", "limit", "after"));
        Requests.respond(
                context,
                store.list(
                        Requests.parameter(context, "since", Requests::time).orElse(Instant.EPOCH),
                        Requests.parameter(context, "actor", Function.identity())
                                .orElse(null),
                        Requests.parameter(
                                        context,
                                        "after",
                                        text -> AuditStore.After.parse(text)
                                                .orElseThrow(() -> new IllegalArgumentException(
                                                        "must be the value of next in an earlier page")))
                                .orElse(null),
                        Requests.limit(context)));
    }

    /** The criteria are personal details. So they are in the body, and not in the URL or the audit log. */
    private void erase(Context context) throws InterruptedException {
        Requests.allowOnly(context, List.of());
        ErasureRequest request = erasureRequest(Requests.body(context, JsonNode.class));
        try (ConcurrencyLimit.Slot unused = erasureLimit.acquire()) {
            Requests.respond(
                    context, erasures.erase(request, AuthFilter.actor(context), counts -> record(context, counts)));
        }
    }

    private void record(Context context, Erasure result) {
        log.add(log.entry(
                        AuditFilter.actor(context),
                        result.dryRun() ? "erase-previewed" : "erased",
                        result.dryRun() ? "Counted what an erasure would remove." : "Erased messages.")
                .counts(Map.of(
                        "messages",
                        result.messages(),
                        "payloads",
                        result.payloads(),
                        "bytes",
                        result.bytes(),
                        "deliveries",
                        result.deliveries(),
                        "events",
                        result.events(),
                        "uploads",
                        result.uploads(),
                        "skipped",
                        result.skipped())));
    }

    /** A misspelt or mistyped field must not widen an erasure, or turn a dry run into a real one. */
    private static ErasureRequest erasureRequest(JsonNode body) {
        JsonNode sender = body.path("sender");
        JsonNode properties = body.path("properties");
        boolean isValid = body.isObject()
                && body.properties().stream()
                        .allMatch(field ->
                                List.of("sender", "properties", "dryRun").contains(field.getKey()))
                && (!body.hasNonNull("sender")
                        || (sender.isTextual() && !sender.asText().isEmpty()))
                && (properties.isMissingNode()
                        || (properties.isObject() && properties.valueStream().allMatch(JsonNode::isTextual)))
                && (!body.has("dryRun") || body.path("dryRun").isBoolean())
                && !body.toString().contains("\\u0000");
        if (!isValid) {
            throw Requests.badRequest(
                    "The body must be an object that has only sender (a non-empty string), properties (an object with string values) and dryRun (true or false).");
        }
        ErasureRequest request = Json.read(body.toString(), ErasureRequest.class);
        if (request.sender() == null && request.properties().isEmpty()) {
            throw Requests.badRequest("An erasure needs a sender or a property.");
        }
        Map<String, String> normalized = new TreeMap<>();
        request.properties().forEach((key, value) -> HeaderParser.addProperty(normalized, key, value));
        return new ErasureRequest(request.sender(), normalized, request.dryRun());
    }
}
