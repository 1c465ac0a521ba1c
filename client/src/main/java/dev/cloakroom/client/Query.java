package dev.cloakroom.client;

import dev.cloakroom.protocol.State;
import java.util.Map;

/** Which messages to list. They must meet every criterion. A query never changes: each method makes another. */
public final class Query {
    private final Map<String, String> parameters;

    private Query(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    public static Query all() {
        return new Query(Map.of());
    }

    public Query state(State state) {
        return with("state", state.toString());
    }

    public Query inbox(String inbox) {
        return with("inbox", inbox);
    }

    public Query outlet(String outlet) {
        return with("outlet", outlet);
    }

    /** The code of a delivery's error. */
    public Query code(String code) {
        return with("code", code);
    }

    public Query name(String name) {
        return with("name", name);
    }

    /** Any part of the id. */
    public Query idContains(String part) {
        return with("idContains", part);
    }

    public Query sender(String sender) {
        return with("sender", sender);
    }

    /** The size of a page: 100 unless set, and 1,000 at most. */
    public Query limit(int limit) {
        return with("limit", Integer.toString(limit));
    }

    /** Continues from the {@code next} of an earlier page. */
    public Query after(String cursor) {
        return with("after", cursor);
    }

    /** As the end of a URL. */
    @Override
    public String toString() {
        return Transport.query(parameters);
    }

    private Query with(String name, String value) {
        return new Query(Transport.with(parameters, name, value));
    }
}
