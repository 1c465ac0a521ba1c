package dev.cloakroom.routes;

import static org.apache.activemq.artemis.api.core.Message.HDR_SCHEDULED_DELIVERY_TIME;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Turn;
import jakarta.jms.Destination;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A small text message that a transaction is to put on the broker.
 *
 * @param question null unless a consumer is to answer it
 */
public record Publication(
        Destination destination,
        String json,
        Map<String, Object> properties,
        @Nullable Question question) {
    /** A payload of up to this many bytes may share its delivery's transaction with others. */
    private static final long SMALL = 256 * 1024;

    /** The turn that an answer ends, and until when one can be begun. */
    public record Question(Turn turn, Instant expiry) {}

    Publication(Destination destination, String json, Map<String, Object> properties) {
        this(destination, json, properties, null);
    }

    /** The placeholder that makes an outlet's send route take a turn. The broker holds it back until it is due. */
    public static Publication of(Due due) {
        return new Publication(
                Queues.of(due.outlet()),
                Json.write(due),
                due.at() == null
                        ? Map.of()
                        : Map.of(
                                HDR_SCHEDULED_DELIVERY_TIME.toString(), due.at().toEpochMilli()));
    }

    /** The same, for a payload of this size. */
    public Publication forSize(long size) {
        return size > SMALL || !properties.isEmpty()
                ? this
                : new Publication(destination, json, Map.of(Company.QUICK, true));
    }
}
