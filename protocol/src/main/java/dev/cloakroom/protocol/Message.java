package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A payload's metadata and deliveries.
 *
 * @param sha256 the digest in hexadecimal, or null if the inbox does not compute one
 * @param crc32c the checksum in hexadecimal
 * @param batch an id shared by the messages that were committed together
 * @param staged whether the payload is still in its store
 * @param error why the message is suspended, if it has no delivery
 * @param parent the message that this one was made from, if any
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
        List<Delivery> deliveries,
        @Nullable UUID parent) {

    /** A message without a parent. */
    public Message(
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
            List<Delivery> deliveries) {
        this(
                id,
                inbox,
                name,
                sender,
                size,
                sha256,
                crc32c,
                contentType,
                properties,
                batch,
                receivedAt,
                state,
                staged,
                error,
                deliveries,
                null);
    }
}
