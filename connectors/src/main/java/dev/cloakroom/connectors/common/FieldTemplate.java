package dev.cloakroom.connectors.common;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.model.MessageMetadata;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text with fields such as {@code {name}}. Values are inserted literally, and are never expanded again. */
public final class FieldTemplate {
    private static final Pattern FIELD = Pattern.compile("\\{([^{}]*)}");
    private static final List<String> FIELDS = List.of("name", "id", "stem", "ext", "inbox", "sender", "batch", "date");

    private final String text;

    /** Throws {@link IllegalArgumentException} if a field is unknown or a brace is unmatched. */
    public FieldTemplate(String text) {
        this.text = text;
        for (MatchResult field : FIELD.matcher(text).results().toList()) {
            if (!FIELDS.contains(field.group(1))) {
                throw new IllegalArgumentException("has the unknown field " + field.group() + "; the fields are {"
                        + String.join("}, {", FIELDS) + "}");
            }
        }
        if (FIELD.matcher(text).replaceAll("").matches("(?s).*[{}].*")) {
            throw new IllegalArgumentException("has a brace that is not part of a field");
        }
    }

    public boolean hasFields() {
        return FIELD.matcher(text).find();
    }

    /** Returns the text for one message, with each value passed through {@code escape}. */
    public String fill(MessageMetadata message, UnaryOperator<String> escape) {
        return FIELD.matcher(text)
                .replaceAll(field -> Matcher.quoteReplacement(escape.apply(value(field.group(1), message))));
    }

    /** Returns the name from its last dot on. Returns an empty string if there is no dot, or only a leading one. */
    public static String extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot > 0 ? name.substring(dot) : "";
    }

    public static String stem(String name) {
        return name.substring(0, name.length() - extension(name).length());
    }

    private static String value(String field, MessageMetadata message) {
        return switch (field) {
            case "name" -> message.name();
            case "id" -> message.id().toString();
            case "stem" -> stem(message.name());
            case "ext" -> extension(message.name());
            case "inbox" -> message.inbox();
            case "sender" -> requireNonNullElse(message.sender(), "");
            case "batch" -> message.batch().toString();
            case "date" ->
                LocalDate.ofInstant(message.receivedAt(), ZoneOffset.UTC).toString();
            default -> throw new AssertionError(field);
        };
    }
}
