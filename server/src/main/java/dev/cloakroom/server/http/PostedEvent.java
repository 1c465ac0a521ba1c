package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One journal event, as an application posts it. Invalid input causes an {@link IllegalArgumentException} whose message
 * completes a sentence.
 */
record PostedEvent(JsonNode json) {
    private static final List<String> FIELDS = List.of(
            "text",
            "time",
            "topic",
            "level",
            "host",
            "process",
            "messageId",
            "step",
            "outlet",
            "code",
            "durationMs",
            "elapsedMs",
            "counts");
    private static final List<String> LEVELS = List.of("trace", "debug", "info", "warn", "error", "fatal");
    private static final Pattern COUNT = Pattern.compile("[^\\x00\\p{Cs}]{0,64}");
    private static final int MAX_TEXT_BYTES = 32 * 1024;
    private static final int MAX_NAME_LENGTH = 255;

    static PostedEvent of(String text) {
        JsonNode json;
        try {
            json = Json.read(text, ObjectNode.class);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "it is not a single JSON object. To send several, put one on each line and use "
                            + "application/x-ndjson",
                    e);
        }
        json.fieldNames()
                .forEachRemaining(field -> require(
                        FIELDS.contains(field),
                        () -> Json.write(field) + " is not one of: " + String.join(", ", FIELDS)));
        return new PostedEvent(json);
    }

    /** Converts the event to a journal entry. {@code host} and {@code process} are the defaults for those fields. */
    JournalEntry entry(String host, String process) {
        String text = json.path("text").textValue();
        require(
                text != null && text.getBytes(UTF_8).length <= MAX_TEXT_BYTES,
                () -> "text is required, and can have " + MAX_TEXT_BYTES + " bytes at most");
        String topic = requireNonNullElse(name("topic"), "log");
        require(!JournalTopics.RESERVED.contains(topic), () -> "that topic is Cloakroom's own");
        String level = requireNonNullElse(name("level"), "info")
                .toLowerCase(Locale.ROOT)
                .replace("warning", "warn");
        require(LEVELS.contains(level), () -> "level must be one of: " + String.join(", ", LEVELS));
        JournalEntry entry = new JournalEntry(topic, level, text)
                .from(requireNonNullElse(name("host"), host), requireNonNullElse(name("process"), process))
                .step(name("step"))
                .outlet(name("outlet"))
                .code(name("code"))
                .durationMs(number("durationMs", json.path("durationMs")))
                .elapsedMs(number("elapsedMs", json.path("elapsedMs")))
                .counts(counts());
        Optional.ofNullable(name("time")).map(PostedEvent::time).ifPresent(entry::time);
        Optional.ofNullable(name("messageId"))
                .ifPresent(id -> entry.message(Requests.uuid(id)
                        .orElseThrow(() -> new IllegalArgumentException("messageId must be a message's id"))));
        return entry;
    }

    private @Nullable String name(String field) {
        if (!json.hasNonNull(field)) {
            return null;
        }
        String name = json.get(field).asText();
        require(
                json.get(field).isValueNode() && name.codePointCount(0, name.length()) <= MAX_NAME_LENGTH,
                () -> field + " must be text of up to " + MAX_NAME_LENGTH + " characters");
        return name.isEmpty() ? null : name;
    }

    private Map<String, Long> counts() {
        JsonNode given = json.path("counts");
        Supplier<String> rule = () -> "counts can have up to 32 whole numbers, with names of up to 64 characters";
        require(!json.hasNonNull("counts") || (given.isObject() && given.size() <= 32), rule);
        Map<String, Long> counts = new HashMap<>();
        for (Map.Entry<String, JsonNode> count : given.properties()) {
            require(COUNT.matcher(count.getKey()).matches(), rule);
            Optional.ofNullable(number("a count", count.getValue()))
                    .ifPresent(number -> counts.put(count.getKey(), number));
        }
        return counts;
    }

    private static @Nullable Long number(String what, JsonNode value) {
        if (value.isNull() || value.isMissingNode()) {
            return null;
        }
        require(value.canConvertToExactIntegral() && value.canConvertToLong(), () -> what + " must be a whole number");
        return value.longValue();
    }

    private static Instant time(String text) {
        try {
            return Requests.time(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("time " + e.getMessage(), e);
        }
    }

    private static void require(boolean condition, Supplier<String> rule) {
        if (!condition) {
            throw new IllegalArgumentException(rule.get());
        }
    }
}
