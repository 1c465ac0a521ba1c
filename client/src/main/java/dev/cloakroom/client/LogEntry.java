package dev.cloakroom.client;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** An event for the journal. It has happened when it is made. Each method changes it, and returns it. */
public final class LogEntry {
    final Map<String, Object> fields = new LinkedHashMap<>();
    private final Map<String, Long> counts = new LinkedHashMap<>();

    private LogEntry() {}

    /** The text can have 32 KiB in UTF-8. */
    public static LogEntry of(String text) {
        return new LogEntry().with("text", text).time(Instant.now());
    }

    public LogEntry time(Instant time) {
        return with("time", time.toString());
    }

    public LogEntry topic(String topic) {
        return with("topic", topic);
    }

    /** One of trace, debug, info, warn, error and fatal. */
    public LogEntry level(String level) {
        return with("level", level);
    }

    /** Names its log file. */
    public LogEntry from(String host, String process) {
        return with("host", host).with("process", process);
    }

    /** Makes it part of a message's history. */
    public LogEntry message(UUID id) {
        return with("messageId", id);
    }

    public LogEntry step(String step) {
        return with("step", step);
    }

    public LogEntry code(String code) {
        return with("code", code);
    }

    /** How long the step took. */
    public LogEntry duration(Duration duration) {
        return with("durationMs", duration.toMillis());
    }

    /** How long the whole job has taken so far. */
    public LogEntry elapsed(Duration elapsed) {
        return with("elapsedMs", elapsed.toMillis());
    }

    /** Such as inserted, updated or deleted. */
    public LogEntry count(String name, long count) {
        counts.put(name, count);
        return with("counts", counts);
    }

    private LogEntry with(String field, Object value) {
        fields.put(field, value);
        return this;
    }
}
