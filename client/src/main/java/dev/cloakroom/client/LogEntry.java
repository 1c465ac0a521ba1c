package dev.cloakroom.client;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * An application event to write with {@link Journal#log(LogEntry)}. An entry is mutable: each method changes it and
 * returns it.
 */
public final class LogEntry {
    final Map<String, Object> fields = new LinkedHashMap<>();
    private final Map<String, Long> counts = new LinkedHashMap<>();

    private LogEntry() {}

    /** Creates an entry with the current time. The text can be up to 32 KiB in UTF-8. */
    public static LogEntry of(String text) {
        return new LogEntry().with("text", text).time(Instant.now());
    }

    /** Sets the time of the event. The default is the time at which the entry was created. */
    public LogEntry time(Instant time) {
        return with("time", time.toString());
    }

    /** Sets the topic, by which readers can select events. */
    public LogEntry topic(String topic) {
        return with("topic", topic);
    }

    /** Sets the level: {@code trace}, {@code debug}, {@code info}, {@code warn}, {@code error} or {@code fatal}. */
    public LogEntry level(String level) {
        return with("level", level);
    }

    /** Sets the host and process that the event comes from. They also determine the name of its log file. */
    public LogEntry from(String host, String process) {
        return with("host", host).with("process", process);
    }

    /** Adds the event to the history of a message. */
    public LogEntry message(UUID id) {
        return with("messageId", id);
    }

    /** Sets the name of the processing step that the event reports. */
    public LogEntry step(String step) {
        return with("step", step);
    }

    /** Sets a code for programs to match, such as an error code. */
    public LogEntry code(String code) {
        return with("code", code);
    }

    /** Sets how long the step took. */
    public LogEntry duration(Duration duration) {
        return with("durationMs", duration.toMillis());
    }

    /** Sets how long the whole job has taken so far. */
    public LogEntry elapsed(Duration elapsed) {
        return with("elapsedMs", elapsed.toMillis());
    }

    /** Adds a named count, such as the number of rows inserted, updated or deleted. */
    public LogEntry count(String name, long count) {
        counts.put(name, count);
        return with("counts", counts);
    }

    private LogEntry with(String field, Object value) {
        fields.put(field, value);
        return this;
    }
}
