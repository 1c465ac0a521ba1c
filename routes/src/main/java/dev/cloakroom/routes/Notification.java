package dev.cloakroom.routes;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Deliveries.Attempt;
import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Turn;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An ACK, as a CloudEvent. Its JSON is stored on the broker, so its form is fixed. */
public record Notification(
        String specversion,
        String type,
        String source,
        UUID id,
        Instant time,
        String subject,
        String datacontenttype,
        Data data) {
    /** What became of the delivery. */
    public record Data(
            UUID messageId,
            String outlet,
            int attempts,
            @Nullable DeliveryError error) {}

    static Publication ack(Attempt attempt, Instant now) {
        Turn turn = attempt.turn();
        Notification event = new Notification(
                "1.0",
                "dev.cloakroom.ack.v1",
                "/v1/outlets/" + turn.outlet(),
                Ids.next(),
                now,
                attempt.message().name(),
                "application/json",
                new Data(turn.messageId(), turn.outlet(), turn.attempt(), null));
        return new Publication(
                Queues.NOTIFICATIONS,
                Json.write(event),
                Map.of("messageId", turn.messageId().toString(), "outcome", "ack", "outlet", turn.outlet()),
                null);
    }
}
