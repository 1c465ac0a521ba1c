package dev.cloakroom.routes.jms;

import static org.apache.activemq.artemis.api.core.Message.HDR_SCHEDULED_DELIVERY_TIME;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.delivery.DispatchMessage;
import jakarta.jms.Destination;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A small text message that is to be published to the broker in a transaction.
 *
 * @param replyRequest null unless a consumer must reply to the message
 */
public record BrokerMessage(
        Destination destination,
        String json,
        Map<String, Object> properties,
        @Nullable ReplyRequest replyRequest) {
    /** A payload of up to this many bytes may share its delivery's transaction with others. */
    private static final long MAX_SMALL_PAYLOAD_BYTES = 256 * 1024;

    /** The attempt that a reply ends, and the time at which the message expires on the broker. */
    public record ReplyRequest(AttemptId attemptId, Instant expiry) {}

    BrokerMessage(Destination destination, String json, Map<String, Object> properties) {
        this(destination, json, properties, null);
    }

    /**
     * Creates the placeholder that makes an outlet's send route run an attempt. The broker holds it until it is due.
     */
    public static BrokerMessage of(DispatchMessage dispatch) {
        return new BrokerMessage(
                QueueAdmin.of(dispatch.outlet()),
                Json.write(dispatch),
                dispatch.at() == null
                        ? Map.of()
                        : Map.of(
                                HDR_SCHEDULED_DELIVERY_TIME.toString(),
                                dispatch.at().toEpochMilli()));
    }

    /** Like {@link #of}, for an attempt that is due now. */
    public static BrokerMessage unscheduled(DispatchMessage dispatch) {
        return new BrokerMessage(QueueAdmin.of(dispatch.outlet()), Json.write(dispatch), Map.of());
    }

    /**
     * Marks this placeholder as able to share a transaction, if the payload is small and the attempt is not scheduled.
     */
    public BrokerMessage batchableIfSmall(long size) {
        return size > MAX_SMALL_PAYLOAD_BYTES || !properties.isEmpty()
                ? this
                : new BrokerMessage(destination, json, Map.of(JmsBatcher.BATCHABLE_PROPERTY, true));
    }
}
