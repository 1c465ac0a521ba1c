package dev.cloakroom.protocol;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An event in the journal.
 *
 * @param level trace, debug, info, warn, error or fatal
 * @param actor the token, database user, operator or rule that caused the event
 * @param durationMs the duration of the step itself
 * @param elapsedMs the time since the message was received
 * @param answer the start of the destination's reply, if the event ends an attempt
 */
public record Event(
        String id,
        Instant time,
        String topic,
        String level,
        String host,
        String process,
        @Nullable String actor,
        @Nullable UUID messageId,
        @Nullable String step,
        @Nullable String outlet,
        @Nullable String code,
        String text,
        @Nullable Long durationMs,
        @Nullable Long elapsedMs,
        Map<String, Long> counts,
        @Nullable String answer) {

    /** An event without an answer. */
    public Event(
            String id,
            Instant time,
            String topic,
            String level,
            String host,
            String process,
            @Nullable String actor,
            @Nullable UUID messageId,
            @Nullable String step,
            @Nullable String outlet,
            @Nullable String code,
            String text,
            @Nullable Long durationMs,
            @Nullable Long elapsedMs,
            Map<String, Long> counts) {
        this(
                id,
                time,
                topic,
                level,
                host,
                process,
                actor,
                messageId,
                step,
                outlet,
                code,
                text,
                durationMs,
                elapsedMs,
                counts,
                null);
    }

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
    private static final Pattern WORD = Pattern.compile("[\\w.:/@+-]+");

    /** Characters that could end a line, control a terminal, or change the text direction. */
    private static final Pattern UNSAFE_CHARACTER = Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

    /**
     * Formats the event as one line, whatever its fields contain. The text comes last, so it cannot imitate another
     * field.
     */
    @Override
    public String toString() {
        StringBuilder line = new StringBuilder(TIME.format(time));
        Stream.of(level.toUpperCase(Locale.ROOT), host, process, topic)
                .forEach(part -> line.append(' ').append(quoteIfNeeded(part)));
        BiConsumer<String, @Nullable Object> add = (name, value) -> {
            if (value != null) {
                line.append(' ').append(name).append('=').append(quoteIfNeeded(value.toString()));
            }
        };
        add.accept("message", messageId);
        add.accept("step", step);
        add.accept("outlet", outlet);
        add.accept("code", code);
        add.accept("actor", actor);
        add.accept("answer", answer);
        add.accept("durationMs", durationMs);
        add.accept("elapsedMs", elapsedMs);
        counts.forEach((name, count) -> add.accept("counts." + quoteIfNeeded(name), count));
        return UNSAFE_CHARACTER
                .matcher(line.append(" | ").append(text))
                .replaceAll(
                        found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
    }

    private static String quoteIfNeeded(String text) {
        return WORD.matcher(text).matches() ? text : Json.write(text);
    }

    private static String escape(char character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(character);
        };
    }
}
