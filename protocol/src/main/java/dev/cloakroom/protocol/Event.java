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
 * Something that has happened, as the journal keeps it.
 *
 * @param level trace, debug, info, warn, error or fatal
 * @param actor the token, database user, operator or rule that caused it
 * @param durationMs of the step itself
 * @param elapsedMs since its message was received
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
        Map<String, Long> counts) {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
    private static final Pattern WORD = Pattern.compile("[\\w.:/@+-]+");

    /** What could end a line, steer a terminal, or turn the text around. */
    private static final Pattern ACTIVE = Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

    /** One line for people, whatever its parts hold. The text comes last, so it can pass for no other part. */
    @Override
    public String toString() {
        StringBuilder line = new StringBuilder(TIME.format(time));
        Stream.of(level.toUpperCase(Locale.ROOT), host, process, topic)
                .forEach(part -> line.append(' ').append(word(part)));
        BiConsumer<String, @Nullable Object> add = (name, value) -> {
            if (value != null) {
                line.append(' ').append(name).append('=').append(word(value.toString()));
            }
        };
        add.accept("message", messageId);
        add.accept("step", step);
        add.accept("outlet", outlet);
        add.accept("code", code);
        add.accept("actor", actor);
        add.accept("durationMs", durationMs);
        add.accept("elapsedMs", elapsedMs);
        counts.forEach((name, count) -> add.accept("counts." + word(name), count));
        return ACTIVE.matcher(line.append(" | ").append(text))
                .replaceAll(
                        found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
    }

    private static String word(String text) {
        return WORD.matcher(text).matches() ? text : Json.write(text);
    }

    private static String escape(char active) {
        return switch (active) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u" + HexFormat.of().toHexDigits(active);
        };
    }
}
