package dev.cloakroom.client;

import java.util.Map;
import java.util.UUID;

/** Which events to read. A query never changes: each method makes another. */
public final class EventQuery {
    private final Map<String, String> parameters;

    private EventQuery(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    public static EventQuery all() {
        return new EventQuery(Map.of());
    }

    /** In the pattern, {@code *} stands for any text. */
    public EventQuery topic(String pattern) {
        return with("topic", pattern);
    }

    public EventQuery message(UUID id) {
        return with("message", id.toString());
    }

    /** The size of a page: 100 unless set, and 1,000 at most. */
    public EventQuery limit(int limit) {
        return with("limit", Integer.toString(limit));
    }

    /** Continues from the cursor of an earlier page. */
    public EventQuery after(String cursor) {
        return with("after", cursor);
    }

    /** Has a tail begin with the oldest event that is kept. */
    public EventQuery fromStart() {
        return after("0-0");
    }

    /** As the end of a URL. */
    @Override
    public String toString() {
        return Transport.query(parameters);
    }

    private EventQuery with(String name, String value) {
        return new EventQuery(Transport.with(parameters, name, value));
    }
}
