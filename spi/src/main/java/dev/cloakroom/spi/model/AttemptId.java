package dev.cloakroom.spi.model;

import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Identifies one attempt of one delivery. An update for an attempt takes effect only while that attempt is current. */
public record AttemptId(UUID messageId, UUID deliveryId, int attempt) {
    private static final String ID = "([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})";
    private static final Pattern FORMAT = Pattern.compile(ID + "\\." + ID + "\\.([1-9]\\d{0,8})");

    /** Parses the output of {@link #toString}. Returns empty for any other text. */
    public static Optional<AttemptId> parse(String text) {
        Matcher parts = FORMAT.matcher(text);
        return parts.matches()
                ? Optional.of(new AttemptId(
                        UUID.fromString(parts.group(1)),
                        UUID.fromString(parts.group(2)),
                        Integer.parseInt(parts.group(3))))
                : Optional.empty();
    }

    public AttemptId next() {
        return new AttemptId(messageId, deliveryId, attempt + 1);
    }

    /** This text is part of the URLs and the correlation id of a queued placeholder, so its format must not change. */
    @Override
    public String toString() {
        return messageId + "." + deliveryId + "." + attempt;
    }
}
