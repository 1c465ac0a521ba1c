package dev.cloakroom.connectors.common;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text with fields such as {@code {name}}. Values are inserted literally, and are never expanded again. */
public final class FieldTemplate {
    private static final String TEST_VALUE = "cloakroom-test";

    /** Stands for a message when an outlet is tested. It has every property. */
    public static final MessageMetadata TEST_MESSAGE = new MessageMetadata(
            new UUID(0, 0),
            TEST_VALUE,
            TEST_VALUE,
            TEST_VALUE,
            0,
            null,
            "00000000",
            "application/octet-stream",
            Map.of(),
            new UUID(0, 0),
            Instant.EPOCH,
            null,
            null,
            null);

    private static final List<String> FIELDS =
            List.of("name", "id", "stem", "ext", "inbox", "sender", "batch", "date", "yyyy", "MM", "dd", "HH");
    private static final String PROPERTY_PREFIX = "prop_";
    private static final Pattern FIELD =
            Pattern.compile("\\{(" + String.join("|", FIELDS) + "|" + PROPERTY_PREFIX + "[a-z0-9_]+)}");
    private static final Pattern IN_BRACES = Pattern.compile("\\{[^{}]*}");

    private final String text;
    private final ZoneId zone;

    private FieldTemplate(String text, ZoneId zone) {
        this.text = text;
        this.zone = zone;
    }

    /** Throws {@link IllegalArgumentException} if a field is unknown or a brace is unmatched. The date is that of the receipt, in the zone. */
    public static FieldTemplate parse(String text, ZoneId zone) {
        String rest = FIELD.matcher(text).replaceAll("");
        Matcher unknown = IN_BRACES.matcher(rest);
        if (unknown.find()) {
            throw new IllegalArgumentException("has the unknown field " + unknown.group() + "; the fields are {"
                    + String.join("}, {", FIELDS) + "} and {prop_KEY}, with the key in lower case");
        }
        if (rest.matches("(?s).*[{}].*")) {
            throw new IllegalArgumentException("has a brace that is not part of a field");
        }
        return new FieldTemplate(text, zone);
    }

    /** Like {@link #parse}, for text that may have other braces, such as JSON. */
    public static FieldTemplate keepingOtherBraces(String text, ZoneId zone) {
        if (FIELD.matcher(text).replaceAll("").contains("{" + PROPERTY_PREFIX)) {
            throw new IllegalArgumentException("has a property whose key is not lower-case letters, digits and _");
        }
        return new FieldTemplate(text, zone);
    }

    public boolean hasFields() {
        return FIELD.matcher(text).find();
    }

    /** Returns the text with a space in place of each field. */
    public String literalText() {
        return FIELD.matcher(text).replaceAll(" ");
    }

    /**
     * Returns the text for one message, with each value passed through {@code escape}.
     *
     * @throws DeliveryException if the message lacks a property, because the result would name another destination
     */
    public String fill(MessageMetadata message, UnaryOperator<String> escape) throws DeliveryException {
        StringBuilder result = new StringBuilder();
        Matcher field = FIELD.matcher(text);
        while (field.find()) {
            field.appendReplacement(result, Matcher.quoteReplacement(escape.apply(value(field.group(1), message))));
        }
        return field.appendTail(result).toString();
    }

    /** Returns the name from its last dot on. Returns an empty string if there is no dot, or only a leading one. */
    public static String extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot > 0 ? name.substring(dot) : "";
    }

    public static String stem(String name) {
        return name.substring(0, name.length() - extension(name).length());
    }

    private String value(String field, MessageMetadata message) throws DeliveryException {
        return switch (field) {
            case "name" -> message.name();
            case "id" -> message.id().toString();
            case "stem" -> stem(message.name());
            case "ext" -> extension(message.name());
            case "inbox" -> message.inbox();
            case "sender" -> requireNonNullElse(message.sender(), "");
            case "batch" -> message.batch().toString();
            case "date" -> LocalDate.ofInstant(message.receivedAt(), zone).toString();
            case "yyyy", "MM", "dd", "HH" ->
                DateTimeFormatter.ofPattern(field, Locale.ROOT)
                        .format(message.receivedAt().atZone(zone));
            default -> property(field.substring(PROPERTY_PREFIX.length()), message);
        };
    }

    private static String property(String key, MessageMetadata message) throws DeliveryException {
        String value =
                message.equals(TEST_MESSAGE) ? TEST_VALUE : message.properties().get(key);
        if (value == null) {
            throw DeliveryException.permanent(
                    "bad-data", "The outlet needs the property " + key + ", which the message does not have.");
        }
        return value;
    }
}
