package dev.cloakroom.connectors.common;

import dev.cloakroom.protocol.Headers;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The headers that describe a payload to its receiver. A sender cannot choose the name of any of them. */
public final class DeliveryHeaders {
    private DeliveryHeaders() {}

    public static Map<String, String> of(Attempt attempt) {
        MessageMetadata message = attempt.message();
        Map<String, String> headers = new HashMap<>(Map.of(
                "Content-Type", message.contentType(),
                "Content-Disposition", Headers.attachment(message.name()),
                "Repr-Digest", Headers.digest(message.sha256(), message.crc32c()),
                "Idempotency-Key", attempt.id().deliveryId().toString(),
                "Cloakroom-Message-Id", message.id().toString()));
        Optional.ofNullable(message.traceparent()).ifPresent(parent -> headers.put(Headers.TRACEPARENT, parent));
        Optional.ofNullable(message.tracestate()).ifPresent(state -> headers.put(Headers.TRACESTATE, state));
        return headers;
    }
}
