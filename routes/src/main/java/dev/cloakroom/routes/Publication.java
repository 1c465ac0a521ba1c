package dev.cloakroom.routes;

import static org.apache.activemq.artemis.api.core.Message.HDR_SCHEDULED_DELIVERY_TIME;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Due;
import jakarta.jms.Destination;
import java.util.Map;

/**
 * A small text message that a transaction is to put on the broker.
 *
 * @param headers JMS properties and headers, as Camel names them
 */
public record Publication(Destination destination, String json, Map<String, Object> headers) {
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
}
