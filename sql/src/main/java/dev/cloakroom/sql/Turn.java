package dev.cloakroom.sql;

import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One attempt of one delivery. A change that names a turn takes effect only while that turn is the current one. */
public record Turn(UUID messageId, UUID deliveryId, int attempt) {
    private static final String ID = "([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})";
    private static final Pattern FORM = Pattern.compile(ID + "\\." + ID + "\\.([1-9]\\d{0,8})");

    /** Empty if the text is not what {@link #toString} writes. */
    public static Optional<Turn> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new Turn(
                        UUID.fromString(parts.group(1)),
                        UUID.fromString(parts.group(2)),
                        Integer.parseInt(parts.group(3))))
                : Optional.empty();
    }

    public Turn next() {
        return new Turn(messageId, deliveryId, attempt + 1);
    }

    /** As it stands in the URLs and the correlation id of a queued placeholder, so its form is fixed. */
    @Override
    public String toString() {
        return messageId + "." + deliveryId + "." + attempt;
    }
}
