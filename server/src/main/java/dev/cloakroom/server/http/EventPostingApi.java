package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.journal.Tracer;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Tracing;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.ArrayUtils;

/** Accepts journal events from applications, and switches tracing on and off. */
public final class EventPostingApi implements Api {
    static final int MAX_POSTS = 32;

    private static final int MAX_SMALL_BODY_BYTES = 64 * 1024;
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int MAX_EVENTS = 5_000;

    private final String node;
    private final EventDao events;
    private final Tracer trace;
    private final ConcurrencyLimit posts = new ConcurrencyLimit(MAX_POSTS, "requests that post events");
    private final ConcurrencyLimit batches = new ConcurrencyLimit(3, "large batches of events");

    public EventPostingApi(String node, EventDao events, Tracer trace) {
        this.node = node;
        this.events = events;
        this.trace = trace;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.post("/v1/events", this::post, RequiredPermission.LOG);
        routes.post("/v1/trace/on", context -> setTracing(context, true), RequiredPermission.OPERATE);
        routes.post("/v1/trace/off", context -> setTracing(context, false), RequiredPermission.OPERATE);
    }

    private void post(Context context) throws IOException {
        Requests.allowOnly(context, List.of());
        try (ConcurrencyLimit.Slot unused = posts.acquire()) {
            byte[] start = Requests.bytes(context, MAX_SMALL_BODY_BYTES + 1);
            try (ConcurrencyLimit.Slot alsoUnused =
                    start.length > MAX_SMALL_BODY_BYTES ? batches.acquire() : () -> {}) {
                List<JournalEntry> entries = entries(
                        context,
                        ArrayUtils.addAll(start, Requests.bytes(context, MAX_BODY_BYTES - MAX_SMALL_BODY_BYTES)));
                events.add(entries);
                Requests.respond(context.status(HttpStatus.ACCEPTED), Map.of("count", entries.size()));
            }
        }
    }

    private static List<JournalEntry> entries(Context context, byte[] body) throws IOException {
        String text =
                IOUtils.toString(BOMInputStream.builder().setByteArray(body).get(), UTF_8);
        boolean isBatch = String.valueOf(context.contentType()).matches("(?i)application/(x-ndjson|jsonl).*");
        List<String> lines = isBatch ? text.lines().limit(2L * MAX_EVENTS + 1).toList() : List.of(text);
        if (body.length > MAX_BODY_BYTES
                || lines.size() > 2 * MAX_EVENTS
                || lines.stream().filter(line -> !line.isBlank()).count() > MAX_EVENTS) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "One request can have up to " + MAX_EVENTS + " events, in " + MAX_BODY_BYTES
                            + " bytes. Split them into several requests.");
        }
        String token = AuthFilter.caller(context).token();
        String host = context.ip();
        List<JournalEntry> entries = new ArrayList<>();
        for (int line = 0; line < lines.size(); line++) {
            try {
                if (!isBatch || !lines.get(line).isBlank()) {
                    entries.add(PostedEvent.of(lines.get(line))
                            .entry(host, requireNonNullElse(token, "http"))
                            .actor(token));
                }
            } catch (IllegalArgumentException e) {
                throw Requests.badRequest(
                        (isBatch ? "No event is stored. On line " + (line + 1) + ", " : "The event is refused: ")
                                + e.getMessage() + ".");
            }
        }
        return entries;
    }

    private void setTracing(Context context, boolean on) {
        trace.setEnabled(on, AuthFilter.actor(context));
        Requests.respond(context, new Tracing(node, on));
    }
}
