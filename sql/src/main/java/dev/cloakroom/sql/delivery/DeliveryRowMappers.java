package dev.cloakroom.sql.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.jdbc.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Maps rows of the tables {@code message} and {@code delivery} to objects. */
final class DeliveryRowMappers {
    static final DeliveryError NO_OUTLET = new DeliveryError(
            "no-outlet",
            DeliveryError.Category.PERMANENT,
            "No outlet's filter matches this message. Change a filter and retry it, or terminate it.");

    private DeliveryRowMappers() {}

    static MessageMetadata metadata(ResultSet row) throws SQLException {
        Map<String, String> properties = new TreeMap<>();
        Json.read(row.getString("properties"), JsonNode.class)
                .properties()
                .forEach(property ->
                        properties.put(property.getKey(), property.getValue().asText()));
        return new MessageMetadata(
                Columns.id(row, "id"),
                row.getString("inbox"),
                row.getString("name"),
                row.getString("sender"),
                row.getLong("size"),
                row.getString("sha256"),
                row.getString("crc32c"),
                row.getString("content_type"),
                properties,
                Columns.id(row, "batch"),
                Columns.instant(row, "received_at"),
                row.getString("traceparent"),
                row.getString("tracestate"),
                row.getObject("parent", UUID.class));
    }

    /** Maps a message with an empty list of deliveries, which the caller fills. */
    static Message message(ResultSet row) throws SQLException {
        return metadata(row)
                .toMessage(
                        State.of(row.getString("state")),
                        row.getBoolean("staged"),
                        "suspended".equals(row.getString("own_state")) ? NO_OUTLET : null,
                        new ArrayList<>());
    }

    static Delivery delivery(ResultSet row) throws SQLException {
        return new Delivery(
                Columns.id(row, "delivery"),
                row.getString("outlet"),
                State.of(row.getString("delivery_state")),
                row.getInt("attempts"),
                row.getInt("retries"),
                Columns.optionalInstant(row, "next_attempt_at"),
                error(row),
                Columns.waitReason(row),
                Columns.optionalInstant(row, "waiting_until"),
                row.getObject("blocked_by", UUID.class),
                row.getString("redirected_to"),
                row.getString("answer"));
    }

    static DispatchMessage dispatchMessage(ResultSet row) throws SQLException {
        return new DispatchMessage(
                row.getString("outlet"),
                new AttemptId(Columns.id(row, "message"), Columns.id(row, "id"), row.getInt("attempts") + 1),
                Columns.optionalInstant(row, "next_attempt_at"));
    }

    private static @Nullable DeliveryError error(ResultSet row) throws SQLException {
        String code = row.getString("error_code");
        return code == null
                ? null
                : new DeliveryError(
                        code,
                        DeliveryError.Category.valueOf(
                                row.getString("error_category").toUpperCase(Locale.ROOT)),
                        row.getString("error_description"));
    }
}
