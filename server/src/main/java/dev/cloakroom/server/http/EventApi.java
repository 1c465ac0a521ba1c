package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.journal.Cursor;
import dev.cloakroom.journal.EventFilter;
import dev.cloakroom.journal.JournalReader;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.EventPage;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.sql.Catalog;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Serves the journal, as a page or as a live tail of server-sent events. Closing it ends the tails. */
public final class EventApi implements Api, AutoCloseable {
    static final int MAX_TAILS = 32;

    private static final Duration POLL = Duration.ofMillis(50);

    /** A disconnected client is noticed only when a write fails. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);

    private static final int TAIL_PAGE_SIZE = 200;

    private final JournalReader pages;
    private final Catalog catalog;
    private final ConcurrencyLimit tails = new ConcurrencyLimit(MAX_TAILS, "event streams");
    private final ConcurrencyLimit senderTails = new ConcurrencyLimit(MAX_TAILS / 2, "event streams of senders");
    private volatile boolean closed;

    public EventApi(JournalReader pages, Catalog catalog) {
        this.pages = pages;
        this.catalog = catalog;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/v1/events", this::read, RequiredPermission.SEND_OR_READ);
    }

    @Override
    public void close() {
        closed = true;
    }

    private void read(Context context) throws InterruptedException {
        Requests.allowOnly(context, List.of("topic", "message", "limit", "after", "last"));
        EventFilter filter = filter(context);
        Optional<Cursor> after = Optional.ofNullable(context.header("Last-Event-ID"))
                .filter(id -> !id.isEmpty())
                .map(id -> Cursor.parse(id)
                        .orElseThrow(
                                () -> Requests.badRequest("Last-Event-ID must be an id from an earlier event stream.")))
                .or(() -> Requests.parameter(
                        context,
                        "after",
                        text -> Cursor.parse(text)
                                .orElseThrow(() -> new IllegalArgumentException(
                                        "must be the cursor of an earlier page, or 0-0 for the start"))))
                .or(() -> Requests.parameter(context, "last", Requests::pageSize)
                        .map(count -> pages.beforeLast(count, filter)));
        if (String.valueOf(context.header("Accept")).contains("text/event-stream")) {
            try (ConcurrencyLimit.Slot senderSlot = filter.onlySteps() ? senderTails.acquire() : () -> {};
                    ConcurrencyLimit.Slot unused = tails.acquire()) {
                tail(context, after.orElseGet(() -> filter.message() == null ? pages.end() : Cursor.START), filter);
            }
            return;
        }
        JournalReader.Page page = pages.readAfter(after.orElse(Cursor.START), filter, Requests.limit(context));
        Requests.respond(
                context,
                new EventPage(
                        page.events().stream()
                                .map(event -> asSeenThrough(filter, event))
                                .toList(),
                        page.hasMore() ? page.cursor().toString() : null,
                        page.cursor().toString()));
    }

    /** A sender sees the steps of its own messages, but not the events that others have logged about them. */
    private EventFilter filter(Context context) {
        UUID message = Requests.parameter(
                        context,
                        "message",
                        text -> Requests.uuid(text)
                                .orElseThrow(() -> new IllegalArgumentException("must be a message's id")))
                .orElse(null);
        RequestAccess access = AuthFilter.access(context);
        boolean onlySteps = message != null && !access.caller().may(Caller.READ);
        if (onlySteps) {
            Message found = MessageApi.find(catalog, requireNonNull(message));
            access.require(caller -> MessageApi.requireVisible(found, caller));
        } else {
            access.require(caller -> caller.require(Caller.READ));
        }
        return new EventFilter(
                Requests.parameter(context, "topic", Function.identity()).orElse(null), message, onlySteps);
    }

    /** A sender does not see what a destination has answered. */
    private static Event asSeenThrough(EventFilter filter, Event event) {
        return !filter.onlySteps()
                ? event
                : new Event(
                        event.id(),
                        event.time(),
                        event.topic(),
                        event.level(),
                        event.host(),
                        event.process(),
                        event.actor(),
                        event.messageId(),
                        event.step(),
                        event.outlet(),
                        event.code(),
                        event.text(),
                        event.durationMs(),
                        event.elapsedMs(),
                        event.counts());
    }

    private void tail(Context context, Cursor start, EventFilter filter) throws InterruptedException {
        context.contentType("text/event-stream")
                .header("Cache-Control", "no-store")
                .header("X-Accel-Buffering", "no");
        try {
            OutputStream out = context.res().getOutputStream();
            long heartbeat = System.nanoTime();
            for (JournalReader.Page page = new JournalReader.Page(List.of(), start, true);
                    !closed;
                    page = pages.readAfter(page.cursor(), filter, TAIL_PAGE_SIZE)) {
                AuthFilter.access(context).recheck();
                for (JournalReader.Item item : page.items()) {
                    out.write(("id: " + item.cursor() + "\ndata: " + Json.write(asSeenThrough(filter, item.event()))
                                    + "\n\n")
                            .getBytes(UTF_8));
                }
                if (!page.items().isEmpty() || System.nanoTime() - heartbeat >= 0) {
                    out.write(("id: " + page.cursor() + "\n\n").getBytes(UTF_8));
                    out.flush();
                    heartbeat = System.nanoTime() + HEARTBEAT.toNanos();
                }
                Thread.sleep(page.hasMore() ? 0 : POLL.toMillis());
            }
        } catch (IOException e) {
            // The client has disconnected, which is the normal end of a tail.
        }
    }
}
