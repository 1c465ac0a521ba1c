package dev.cloakroom.spi.source;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a source knows about a payload.
 *
 * @param identity the same for each attempt at this payload, on every node. The node counts crashes by it
 * @param key if given, a repeat with the same key and bytes makes no second message
 * @param name null to name the message by its id
 * @param length null if it is unknown. A stream of another length fails
 */
public record FetchedPayload(
        String identity,
        @Nullable String key,
        @Nullable String name,
        @Nullable Long length,
        @Nullable String contentType,
        Map<String, String> properties) {
    public FetchedPayload(
            String identity,
            @Nullable String key,
            @Nullable String name,
            @Nullable Long length,
            @Nullable String contentType) {
        this(identity, key, name, length, contentType, Map.of());
    }
}
