package dev.cloakroom.routes.outlet;

import dev.cloakroom.protocol.Headers;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Facts;
import java.util.Map;

/** The headers that tell a receiver what it gets. None is named by a sender. */
final class Labels {
    private Labels() {}

    static Map<String, String> of(Attempt attempt) {
        Facts message = attempt.message();
        return Map.of(
                "Content-Type", message.contentType(),
                "Content-Disposition", Headers.attachment(message.name()),
                "Repr-Digest", Headers.digest(message.sha256(), message.crc32c()),
                "Idempotency-Key", attempt.turn().deliveryId().toString(),
                "Cloakroom-Message-Id", message.id().toString());
    }
}
