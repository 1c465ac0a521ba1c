package dev.cloakroom.sql.jdbc;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Maps result rows to objects. */
public final class RowMappers {
    public static final DeliveryError NO_OUTLET = new DeliveryError(
            "no-outlet",
            DeliveryError.Category.PERMANENT,
            "No outlet's filter matches this message. Change a filter and retry it, or terminate it.");

    private RowMappers() {}

    public static MessageMetadata metadata(ResultSet row) throws SQLException {
        Map<String, String> properties = new TreeMap<>();
        Json.read(row.getString("properties"), JsonNode.class)
                .properties()
                .forEach(property ->
                        properties.put(property.getKey(), property.getValue().asText()));
        return new MessageMetadata(
                id(row, "id"),
                row.getString("inbox"),
                row.getString("name"),
                row.getString("sender"),
                row.getLong("size"),
                row.getString("sha256"),
                row.getString("crc32c"),
                row.getString("content_type"),
                properties,
                id(row, "batch"),
                instant(row, "received_at"),
                row.getString("traceparent"));
    }

    /** Maps a message with an empty list of deliveries, which the caller fills. */
    public static Message message(ResultSet row) throws SQLException {
        return metadata(row)
                .toMessage(
                        State.of(row.getString("state")),
                        row.getBoolean("staged"),
                        "suspended".equals(row.getString("own_state")) ? NO_OUTLET : null,
                        new ArrayList<>());
    }

    public static Delivery delivery(ResultSet row) throws SQLException {
        return new Delivery(
                id(row, "delivery"),
                row.getString("outlet"),
                State.of(row.getString("delivery_state")),
                row.getInt("attempts"),
                row.getInt("retries"),
                optionalInstant(row, "next_attempt_at"),
                error(row));
    }

    public static DispatchMessage dispatchMessage(ResultSet row) throws SQLException {
        return new DispatchMessage(
                row.getString("outlet"),
                new AttemptId(id(row, "message"), id(row, "id"), row.getInt("attempts") + 1),
                optionalInstant(row, "next_attempt_at"));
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

    public static @Nullable String token(ResultSet row) throws SQLException {
        String token = row.getString("token");
        return token.isEmpty() ? null : token;
    }

    public static UUID id(ResultSet row, String column) throws SQLException {
        return row.getObject(column, UUID.class);
    }

    public static Instant instant(ResultSet row, String column) throws SQLException {
        return requireNonNull(optionalInstant(row, column), column);
    }

    public static @Nullable Instant optionalInstant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }
}
