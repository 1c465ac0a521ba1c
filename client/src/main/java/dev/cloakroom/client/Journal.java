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

/** A node's journal. One of these serves any number of threads. */
public final class Journal {
    private static final String EVENTS = "/v1/events";
    private static final int LARGEST_BATCH = 1 << 20;
    private static final int MOST_IN_A_BATCH = 5_000;

    private final Transport transport;

    Journal(Transport transport) {
        this.transport = transport;
    }

    /** Returns once it is stored. */
    public void log(LogEntry entry) throws IOException {
        log(List.of(entry));
    }

    /**
     * Stores them in their order, in as few requests as the node's limits allow. Each request is all or none. A node that is
     * busy is waited for, but a request that got no answer is not repeated.
     */
    public void log(List<LogEntry> entries) throws IOException {
        ByteArrayOutputStream batch = new ByteArrayOutputStream();
        int count = 0;
        for (LogEntry entry : entries) {
            byte[] line = (Json.write(entry.fields) + "\n").getBytes(UTF_8);
            if (count == MOST_IN_A_BATCH || (count > 0 && batch.size() + line.length > LARGEST_BATCH)) {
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

    /** One page of the events that match, oldest first. */
    public EventPage events(EventQuery query) throws IOException {
        return transport.get(EVENTS + query, EventPage.class);
    }

    /** All that is kept about a message, in the order of time. */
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
     * Hands over each new event that matches, until the reader answers false. It misses none through an outage. With a
     * message, it begins with that one's history.
     */
    public void tail(EventQuery query, Predicate<Event> reader) throws IOException {
        new Tail(transport, query, reader).run();
    }

    /** Switches the fine steps of the node that answers, until it restarts. */
    public Tracing trace(boolean on) throws IOException {
        return transport.post("/v1/trace/" + (on ? "on" : "off"), Tracing.class);
    }

    private void post(byte[] lines) throws IOException {

        transport.persist(() -> {
            try {
                return transport.post(EVENTS, Map.of("Content-Type", "application/x-ndjson"), Exchange.Body.of(lines));
            } catch (IOException e) {
                throw new Hopeless(String.valueOf(e.getMessage()), e);
            }
        });
    }
}
