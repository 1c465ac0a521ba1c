package dev.cloakroom.sql;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An event on its way into the journal. Each setter passes over null. It has happened now, unless it is given a time. */
public final class Entry {
    /** By the names of the table's columns. */
    final Map<String, Object> columns = new HashMap<>();

    private final Map<String, Long> counts = new TreeMap<>();
    private final String text;
    private Instant time = Instant.now();

    public Entry(String topic, String level, String text) {
        this.text = text;
        set("topic", topic).set("level", level).set("text", text).time(time);
    }

    public Entry time(Instant when) {
        time = when;
        return set("time", when.toString());
    }

    /** Without it, the event is the node's own. */
    public Entry from(String host, String process) {
        return set("host", host).set("process", process);
    }

    public Entry actor(@Nullable String actor) {
        return set("actor", actor);
    }

    public Entry message(@Nullable UUID id) {
        return set("message_id", id);
    }

    public Entry step(@Nullable String step) {
        return set("step", step);
    }

    public Entry outlet(@Nullable String outlet) {
        return set("outlet", outlet);
    }

    public Entry code(@Nullable String code) {
        return set("code", code);
    }

    public Entry durationMs(@Nullable Long millis) {
        return set("duration_ms", millis);
    }

    public Entry elapsedMs(@Nullable Long millis) {
        return set("elapsed_ms", millis);
    }

    /** Sets its duration. */
    public Entry begunAt(Instant start) {
        return durationMs(millisSince(start));
    }

    /** Sets its message, and the time since that was received. */
    public Entry about(Facts message) {
        return message(message.id()).elapsedMs(millisSince(message.receivedAt()));
    }

    public Entry counts(Map<String, Long> more) {
        counts.putAll(more);
        return set("counts", counts.isEmpty() ? null : counts);
    }

    public String text() {
        return text;
    }

    public @Nullable String step() {
        return (String) columns.get("step");
    }

    public @Nullable UUID messageId() {
        return (UUID) columns.get("message_id");
    }

    private long millisSince(Instant start) {
        return Math.max(0, Duration.between(start, time).toMillis());
    }

    private Entry set(String column, @Nullable Object value) {
        if (value != null) {
            // PostgreSQL's text cannot hold a NUL.
            columns.put(column, value instanceof String words ? words.replace('\0', '\uFFFD') : value);
        }
        return this;
    }
}
