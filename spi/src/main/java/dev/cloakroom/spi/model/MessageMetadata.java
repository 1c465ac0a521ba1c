package dev.cloakroom.spi.model;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The immutable attributes of a message. A message and its payload have the same id.
 *
 * @param traceparent the W3C trace context of the upload. Only deliveries need it
 * @param tracestate the tracing systems' own part of that context
 * @param parent the message that this one was made from, if any
 */
public record MessageMetadata(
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
        @Nullable String traceparent,
        @Nullable String tracestate,
        @Nullable UUID parent) {
    public static MessageMetadata of(Message message) {
        return new MessageMetadata(
                message.id(),
                message.inbox(),
                message.name(),
                message.sender(),
                message.size(),
                message.sha256(),
                message.crc32c(),
                message.contentType(),
                message.properties(),
                message.batch(),
                message.receivedAt(),
                null,
                null,
                message.parent());
    }

    public MessageMetadata withTraceparent(@Nullable String other) {
        return new MessageMetadata(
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
                other,
                tracestate,
                parent);
    }

    public Message toMessage(State state, boolean isStaged, @Nullable DeliveryError error, List<Delivery> deliveries) {
        return new Message(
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
                isStaged,
                error,
                deliveries,
                parent);
    }
}
