package dev.cloakroom.client;

import dev.cloakroom.protocol.State;
import java.util.Map;
import java.util.UUID;

/**
 * Selects the messages that {@link Cloakroom#messages} lists. A message must match every criterion. A query is
 * immutable: each method returns a modified copy.
 */
public final class Query {
    private final Map<String, String> parameters;

    private Query(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    /** Returns a query that matches every message. */
    public static Query all() {
        return new Query(Map.of());
    }

    /** Matches only messages in this state. */
    public Query state(State state) {
        return with("state", state.toString());
    }

    /** Matches only messages that were committed together under this id, such as the files of one archive. */
    public Query batch(UUID batch) {
        return with("batch", batch.toString());
    }

    /** Matches only messages whose upload named this message as its parent. */
    public Query parent(UUID parent) {
        return with("parent", parent.toString());
    }

    /** Matches only messages whose property has exactly this value. Call it again to require several properties. */
    public Query property(String key, String value) {
        return with("prop_" + Parcel.normalizeKey(key), value);
    }

    /** Matches only messages in which any property has exactly this value. */
    public Query propertyValue(String value) {
        return with("propertyValue", value);
    }

    /** Matches only messages that this inbox received. */
    public Query inbox(String inbox) {
        return with("inbox", inbox);
    }

    /** Matches only messages that have a delivery to this outlet. */
    public Query outlet(String outlet) {
        return with("outlet", outlet);
    }

    /** Matches only messages with this delivery error code. */
    public Query code(String code) {
        return with("code", code);
    }

    /** Matches only messages with exactly this name. */
    public Query name(String name) {
        return with("name", name);
    }

    /** Matches only messages whose id contains this text. */
    public Query idContains(String part) {
        return with("idContains", part);
    }

    /** Matches only messages from this sender. */
    public Query sender(String sender) {
        return with("sender", sender);
    }

    /** Sets the page size. The default is 100 and the maximum is 1,000. */
    public Query limit(int limit) {
        return with("limit", Integer.toString(limit));
    }

    /** Requests the next page. The cursor is the {@code next} value of the previous page. */
    public Query after(String cursor) {
        return with("after", cursor);
    }

    /** Returns the URL query string, including the {@code ?}, or an empty string if nothing is set. */
    @Override
    public String toString() {
        return Transport.query(parameters);
    }

    private Query with(String name, String value) {
        return new Query(Transport.with(parameters, name, value));
    }
}
