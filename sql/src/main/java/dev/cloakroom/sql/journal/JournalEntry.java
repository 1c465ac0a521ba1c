package dev.cloakroom.sql.journal;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.MessageMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An event to be written to the journal. Its time defaults to the system time at which this object was created. */
public final class JournalEntry {
    final String topic;
    final String level;
    private final String text;
    private final Map<String, Long> counts = new TreeMap<>();
    Instant time = Instant.now();

    @Nullable
    String host;

    @Nullable
    String process;

    @Nullable
    String actor;

    private @Nullable UUID messageId;
    private @Nullable MessageMetadata subject;
    private @Nullable String step;
    private @Nullable String outlet;
    private @Nullable String code;
    private @Nullable String answer;
    private @Nullable Long durationMs;

    private @Nullable Instant startedAt;
    private @Nullable Long elapsedMs;
    private @Nullable Instant receivedAt;

    public JournalEntry(String topic, String level, String text) {
        this.topic = topic;
        this.level = level;
        this.text = text;
    }

    /** Sets the time of the event. {@link #startedAt} and {@link #about} measure up to it, in any order of calls. */
    public JournalEntry time(Instant when) {
        time = when;
        return this;
    }

    /** Sets the host and process that the event came from. The default is this node. */
    public JournalEntry from(String host, String process) {
        this.host = host;
        this.process = process;
        return this;
    }

    public JournalEntry actor(@Nullable String actor) {
        this.actor = actor;
        return this;
    }

    public JournalEntry message(@Nullable UUID id) {
        messageId = id;
        return this;
    }

    public JournalEntry step(@Nullable String step) {
        this.step = step;
        return this;
    }

    public @Nullable String step() {
        return step;
    }

    public JournalEntry outlet(@Nullable String outlet) {
        this.outlet = outlet;
        return this;
    }

    public @Nullable String outlet() {
        return outlet;
    }

    public JournalEntry code(@Nullable String code) {
        this.code = code;
        return this;
    }

    public @Nullable String code() {
        return code;
    }

    /** Sets the start of the destination's reply to an attempt. */
    public JournalEntry answer(@Nullable String reply) {
        answer = reply;
        return this;
    }

    @Nullable
    String answer() {
        return answer;
    }

    public JournalEntry durationMs(@Nullable Long millis) {
        durationMs = millis;
        startedAt = null;
        return this;
    }

    public @Nullable Long durationMs() {
        if (startedAt != null) {
            return millisSince(startedAt);
        }
        return durationMs;
    }

    public JournalEntry elapsedMs(@Nullable Long millis) {
        elapsedMs = millis;
        receivedAt = null;
        return this;
    }

    @Nullable
    Long elapsedMs() {
        if (receivedAt != null) {
            return millisSince(receivedAt);
        }
        return elapsedMs;
    }

    /** Sets the duration to the time between {@code start} and the event. */
    public JournalEntry startedAt(Instant start) {
        startedAt = start;
        return this;
    }

    /** Sets the message, and the time elapsed since it was received. */
    public JournalEntry about(MessageMetadata message) {
        subject = message;
        receivedAt = message.receivedAt();
        return message(message.id());
    }

    /** Returns the message that was passed to {@link #about}, if any. */
    public @Nullable MessageMetadata subject() {
        return subject;
    }

    public JournalEntry counts(Map<String, Long> more) {
        counts.putAll(more);
        return this;
    }

    /** Returns the named count, or zero if there is none. */
    public long count(String name) {
        return counts.getOrDefault(name, 0L);
    }

    public String text() {
        return text;
    }

    public @Nullable UUID messageId() {
        return messageId;
    }

    @Nullable
    String countsAsJson() {
        return counts.isEmpty() ? null : Json.write(counts);
    }

    private long millisSince(Instant start) {
        return Math.max(0, Duration.between(start, time).toMillis());
    }
}
