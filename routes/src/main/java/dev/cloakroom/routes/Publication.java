package dev.cloakroom.routes;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Turn;
import jakarta.jms.Destination;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A small text message that a transaction is to put on the broker.
 *
 * @param notBefore when the broker may hand it out, or null for at once
 */
public record Publication(
        Destination destination,
        String json,
        Map<String, Object> properties,
        @Nullable Instant notBefore) {
    /** The placeholder that makes an outlet's send route take a turn. Its JSON is stored, so its form is fixed. */
    public static Publication placeholder(Turn turn, @Nullable Instant notBefore) {
        return new Publication(Queues.of(turn.outlet()), Json.write(turn), Map.of(), notBefore);
    }
}
