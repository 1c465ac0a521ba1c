package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Topics;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One event as an application writes it. What is wrong is an {@link IllegalArgumentException} that ends a sentence. */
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
    private static final int LONGEST_TEXT = 32 * 1024;
    private static final int LONGEST_NAME = 255;

    static PostedEvent of(String text) {
        JsonNode json;
        try {
            json = Json.read(text, ObjectNode.class);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "it is not one JSON object. Several go one a line, as application/x-ndjson", e);
        }
        json.fieldNames()
                .forEachRemaining(field -> require(
                        FIELDS.contains(field),
                        () -> Json.write(field) + " is not one of: " + String.join(", ", FIELDS)));
        return new PostedEvent(json);
    }

    /** The host and the process are those to use if it names none. */
    Entry entry(String host, String process) {
        String text = json.path("text").textValue();
        require(
                text != null && text.getBytes(UTF_8).length <= LONGEST_TEXT,
                () -> "text is required, and can have " + LONGEST_TEXT + " bytes at most");
        String topic = requireNonNullElse(name("topic"), "log");
        require(!Topics.OWN.contains(topic), () -> "that topic is Cloakroom's own");
        String level = requireNonNullElse(name("level"), "info")
                .toLowerCase(Locale.ROOT)
                .replace("warning", "warn");
        require(LEVELS.contains(level), () -> "level must be one of: " + String.join(", ", LEVELS));
        Entry entry = new Entry(topic, level, text)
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
                json.get(field).isValueNode() && name.codePointCount(0, name.length()) <= LONGEST_NAME,
                () -> field + " must be text of up to " + LONGEST_NAME + " characters");
        return name.isEmpty() ? null : name;
    }

    private Map<String, Long> counts() {
        JsonNode given = json.path("counts");
        Supplier<String> rule = () -> "counts takes up to 32 whole numbers, under names of up to 64 characters";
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

    private static void require(boolean holds, Supplier<String> rule) {
        if (!holds) {
            throw new IllegalArgumentException(rule.get());
        }
    }
}
