package dev.cloakroom.routes.policy;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The identifiers that filters and rules can use in a selector. Messages on the broker have properties with the same
 * names.
 */
public final class SelectorFields {
    public static final List<String> FOR_FILTERS = List.of("inbox", "name", "sender", "size", "contentType");
    public static final List<String> FOR_RULES = Stream.concat(
                    FOR_FILTERS.stream(), Stream.of("outlet", "code", "category", "attempts", "retries", "ageSeconds"))
            .toList();

    static final String PROPERTY_PREFIX = "prop_";

    private SelectorFields() {}

    /** Returns the values for a message, in a new map that the caller may change. */
    public static Map<String, Object> of(MessageMetadata message) {
        Map<String, Object> values = new HashMap<>();
        values.put("messageId", message.id().toString());
        values.put("inbox", message.inbox());
        values.put("name", message.name());
        values.put("size", message.size());
        values.put("contentType", message.contentType());
        if (message.sender() != null) {
            values.put("sender", message.sender());
        }
        message.properties().forEach((key, value) -> values.put(PROPERTY_PREFIX + key, value));
        return values;
    }

    /** Returns the values for a payload that is not yet a message. Its name is missing if the sender gave none. */
    public static Map<String, Object> of(UploadMetadata metadata, long size) {
        Map<String, Object> values =
                new HashMap<>(Map.of("inbox", metadata.inbox(), "size", size, "contentType", metadata.contentType()));
        Optional.ofNullable(metadata.name()).ifPresent(name -> values.put("name", name));
        Optional.ofNullable(metadata.sender()).ifPresent(sender -> values.put("sender", sender));
        metadata.properties().forEach((key, value) -> values.put(PROPERTY_PREFIX + key, value));
        return values;
    }

    /** Returns the values for a delivery whose run of attempts has ended. */
    public static Map<String, Object> of(MessageMetadata message, Delivery delivery, Instant now) {
        Map<String, Object> values = of(message);
        values.put("outlet", delivery.outlet());
        values.put("attempts", delivery.attempts());
        values.put("retries", delivery.retries());
        values.put("ageSeconds", Duration.between(message.receivedAt(), now).toSeconds());
        if (delivery.error() != null) {
            values.put("code", delivery.error().code());
            values.put("category", delivery.error().category().toString());
        }
        return values;
    }
}
