package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads the journal as server-sent events. If the stream is interrupted, it resumes after the last event id. */
final class EventStreamReader {
    private final Transport transport;
    private final Predicate<Event> reader;
    private final Backoff backoff;
    private EventQuery query;
    private boolean hasConnected;

    EventStreamReader(Transport transport, EventQuery query, Predicate<Event> reader) {
        this.transport = transport;
        this.query = query;
        this.reader = reader;
        this.backoff = transport.backoff(failure -> {});
    }

    void run() throws IOException {
        backoff.retry(() -> {
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(
                    transport.endpoint("/v1/events" + query).events(), UTF_8))) {
                hasConnected = true;
                return read(lines);
            } catch (ConnectException e) {
                throw transport.unreachable(e, hasConnected);
            }
        });
    }

    /**
     * Reads events until the reader returns false. An event's id becomes the cursor only at the empty line that ends
     * the event, because the stream can be interrupted anywhere.
     */
    private boolean read(BufferedReader lines) throws IOException {
        Map<String, String> fields = new HashMap<>();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("Interrupted while following the journal");
            }
            if (!line.isEmpty()) {
                fields.put(
                        line.substring(0, Math.max(0, line.indexOf(':'))),
                        line.substring(line.indexOf(':') + 1).strip());
                continue;
            }
            String data = fields.remove("data");
            if (data != null && !reader.test(Json.read(data, Event.class))) {
                return true;
            }
            query = Optional.ofNullable(fields.remove("id")).map(query::after).orElse(query);
            backoff.reset();
        }
        throw new EOFException("The node closed the event stream.");
    }
}
