package dev.cloakroom.client;

import java.util.Map;
import java.util.UUID;

/** Selects journal events. A query is immutable: each method returns a modified copy. */
public final class EventQuery {
    private final Map<String, String> parameters;

    private EventQuery(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    /** Returns a query that matches every event. */
    public static EventQuery all() {
        return new EventQuery(Map.of());
    }

    /** Matches only events whose topic matches the pattern, in which {@code *} stands for any text. */
    public EventQuery topic(String pattern) {
        return with("topic", pattern);
    }

    /** Matches only the events of one message. */
    public EventQuery message(UUID id) {
        return with("message", id.toString());
    }

    /** Sets the page size. The default is 100 and the maximum is 1,000. */
    public EventQuery limit(int limit) {
        return with("limit", Integer.toString(limit));
    }

    /** Starts after a cursor, such as the {@code next} value of the previous page. */
    public EventQuery after(String cursor) {
        return with("after", cursor);
    }

    /** Makes {@link Journal#tail} start with the oldest retained event. */
    public EventQuery fromStart() {
        return after("0-0");
    }

    /** Returns the URL query string, including the {@code ?}, or an empty string if nothing is set. */
    @Override
    public String toString() {
        return Transport.query(parameters);
    }

    private EventQuery with(String name, String value) {
        return new EventQuery(Transport.with(parameters, name, value));
    }
}
