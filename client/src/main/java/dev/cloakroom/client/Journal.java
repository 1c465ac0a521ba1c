package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.EventPage;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Tracing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Reads the node's journal, and writes your application's events to it. Get one from {@link Cloakroom#journal}.
 * Instances are thread-safe.
 */
public final class Journal {
    private static final String EVENTS = "/v1/events";
    private static final int MAX_BATCH_BYTES = 1 << 20;
    private static final int MAX_BATCH_EVENTS = 5_000;

    private final Transport transport;

    Journal(Transport transport) {
        this.transport = transport;
    }

    /** Writes one event, and returns when the node has stored it. */
    public void log(LogEntry entry) throws IOException {
        log(List.of(entry));
    }

    /**
     * Writes events in order, in as few requests as the node's limits allow. Each request is atomic, but a long list
     * takes several requests.
     *
     * <p>A request is retried if the node responds that it is busy. A request that gets no response is not retried,
     * because its events may already be stored.
     */
    public void log(List<LogEntry> entries) throws IOException {
        ByteArrayOutputStream batch = new ByteArrayOutputStream();
        int count = 0;
        for (LogEntry entry : entries) {
            byte[] line = (Json.write(entry.fields) + "\n").getBytes(UTF_8);
            if (count == MAX_BATCH_EVENTS || (count > 0 && batch.size() + line.length > MAX_BATCH_BYTES)) {
                post(batch.toByteArray());
                batch.reset();
                count = 0;
            }
            batch.writeBytes(line);
            count++;
        }
        if (count > 0) {
            post(batch.toByteArray());
        }
    }

    /** Returns one page of the events that match the query, oldest first. */
    public EventPage events(EventQuery query) throws IOException {
        return transport.get(EVENTS + query, EventPage.class);
    }

    /** Returns all retained events of a message, oldest first. */
    public List<Event> history(UUID message) throws IOException {
        EventQuery query = EventQuery.all().message(message).limit(1_000);
        EventPage page = events(query);
        List<Event> history = new ArrayList<>(page.items());
        while (page.next() != null) {
            page = events(query.after(page.next()));
            history.addAll(page.items());
        }
        history.sort(Comparator.comparing(Event::time));
        return history;
    }

    /**
     * Follows the journal, and passes each new event that matches the query to the reader. Blocks until the reader
     * returns false. After an outage it reconnects without missing an event. If the query selects a message, it starts
     * with that message's earlier events.
     */
    public void tail(EventQuery query, Predicate<Event> reader) throws IOException {
        new EventStreamReader(transport, query, reader).run();
    }

    /** Turns detailed tracing on or off. This affects only the node that receives the request, until it restarts. */
    public Tracing trace(boolean on) throws IOException {
        return transport.post("/v1/trace/" + (on ? "on" : "off"), Tracing.class);
    }

    private void post(byte[] lines) throws IOException {
        transport.retry(() -> {
            try {
                return transport.post(
                        EVENTS, Map.of("Content-Type", "application/x-ndjson"), HttpCall.CallBody.of(lines));
            } catch (IOException e) {
                throw new NonRetryableException(String.valueOf(e.getMessage()), e);
            }
        });
    }
}
