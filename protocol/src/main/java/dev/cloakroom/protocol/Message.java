package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One payload and what is known about it.
 *
 * @param sha256 in hexadecimal, or null where the inbox takes none
 * @param crc32c in hexadecimal
 * @param batch shared by messages that were committed together
 * @param staged whether the payload is still held
 * @param error why a message that has no delivery is suspended
 */
public record Message(
        UUID id,
        String inbox,
        String name,
        @Nullable String sender,
        long size,
        @Nullable String sha256,
        String crc32c,
        String contentType,
        Map<String, String> properties,
        UUID batch,
        Instant receivedAt,
        State state,
        boolean staged,
        @Nullable DeliveryError error,
        List<Delivery> deliveries) {}
