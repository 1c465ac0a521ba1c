package dev.cloakroom.routes.jms;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.Ids;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.jspecify.annotations.Nullable;

/**
 * An ACK or a NACK, as a CloudEvent. Its JSON is stored on the broker and read by other programs, so the format must
 * not change.
 */
public record Notification(
        String specversion,
        String type,
        String source,
        UUID id,
        Instant time,
        String subject,
        String datacontenttype,
        Data data) {
    public static final String ACK = "dev.cloakroom.ack.v1";
    private static final String NACK = "dev.cloakroom.nack.v1";

    /**
     * The outcome of the delivery.
     *
     * @param error null in an ACK
     */
    public record Data(
            UUID messageId,
            UUID deliveryId,
            String outlet,
            int attempts,
            @Nullable DeliveryError error) {}

    /**
     * Creates a notification that only the notifier receives. It says that a delivery in an ordered batch was
     * terminated, so that the next one can start.
     */
    public static BrokerMessage ofGap(UUID message, Delivery terminated, Instant now) {
        Notification event = new Notification(
                "1.0",
                "dev.cloakroom.gap.v1",
                "/v1/outlets/" + terminated.outlet(),
                Ids.next(),
                now,
                message.toString(),
                "application/json",
                new Data(message, terminated.id(), terminated.outlet(), terminated.attempts(), null));
        return new BrokerMessage(
                ActiveMQDestination.createTopic(QueueAdmin.NOTIFIER), Json.write(event), Map.of("outcome", "gap"));
    }

    /** Creates an ACK, or a NACK if there is an error. */
    public static BrokerMessage of(Attempt last, int attempts, @Nullable DeliveryError error, Instant now) {
        String outcome = error == null ? "ack" : "nack";
        UUID deliveryId = last.id().deliveryId();
        Notification event = new Notification(
                "1.0",
                error == null ? ACK : NACK,
                "/v1/outlets/" + last.outlet(),
                Ids.next(),
                now,
                last.message().name(),
                "application/json",
                new Data(last.message().id(), deliveryId, last.outlet(), attempts, error));
        State state = error == null ? State.DELIVERED : State.SUSPENDED;
        Map<String, Object> properties = SelectorFields.of(
                last.message(),
                new Delivery(deliveryId, last.outlet(), state, attempts, last.retries(), null, error),
                now);
        properties.put("outcome", outcome);
        return new BrokerMessage(QueueAdmin.NOTIFICATIONS, Json.write(event), properties);
    }
}
