package dev.cloakroom.sql.delivery;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.jdbc.RowMappers;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Adds new messages together with their deliveries. */
public final class ArrivalDao {
    private final Jdbi transactional;

    public ArrivalDao(Jdbi transactional) {
        this.transactional = transactional;
    }

    /** A delivery of a new message. At an ordered outlet, {@code place} is its position in the batch, from 0. */
    public record NewDelivery(
            UUID id, String outlet, @Nullable Integer place) {}

    /** A new message, which is held if its inbox does not publish. */
    public record NewMessage(
            MessageMetadata metadata, PayloadRetention keep, boolean isHeld, List<NewDelivery> deliveries) {
        public State state() {
            if (isHeld) {
                return State.HELD;
            }
            return deliveries.isEmpty() ? State.SUSPENDED : State.PENDING;
        }

        /** Returns the message as the catalog will show it after the commit. */
        public Message message() {
            return metadata.toMessage(
                    state(),
                    true,
                    state() == State.SUSPENDED ? RowMappers.NO_OUTLET : null,
                    deliveries.stream()
                            .sorted(Comparator.comparing(NewDelivery::outlet))
                            .map(delivery ->
                                    new Delivery(delivery.id(), delivery.outlet(), State.PENDING, 0, 0, null, null))
                            .toList());
        }
    }

    /** Inserts the messages and their deliveries. Requires the current thread's transaction. */
    public void add(List<NewMessage> arrivals) {
        transactional.useHandle(handle ->
                handle.createUpdate("""
                WITH arrival AS (
                    SELECT f.*, a."isHeld", a.deliveries, CAST(a.keep ->> 'millis' AS bigint) AS keep_millis
                    FROM json_to_recordset(CAST(:arrivals AS json)) a (metadata json, keep json, "isHeld" boolean, deliveries json),
                         json_to_record(a.metadata) f (id uuid, inbox text, name text, sender text, size bigint, sha256 text,
                             crc32c text, "contentType" text, properties jsonb, batch uuid, "receivedAt" timestamptz,
                                 traceparent text)),
                message AS (
                    INSERT INTO cloakroom.message (id, inbox, name, sender, size, sha256, crc32c, content_type, properties,
                                                   batch, received_at, traceparent, keep_millis, own_state)
                    SELECT id, inbox, name, sender, size, sha256, crc32c, "contentType", properties, batch, "receivedAt",
                                   traceparent, keep_millis, CASE WHEN "isHeld" THEN 'held' WHEN json_array_length(deliveries) = 0 THEN 'suspended' END
                    FROM arrival)
                INSERT INTO cloakroom.delivery (id, message, outlet, state, created_at, changed_at, line, place, waits)
                SELECT d.id, a.id, d.outlet, 'pending', "receivedAt", "receivedAt",
                       CASE WHEN d.place IS NOT NULL THEN a.batch END, d.place, coalesce(d.place > 0, FALSE)
                FROM arrival a, json_to_recordset(a.deliveries) d (id uuid, outlet text, place integer)""").bind("arrivals", Json.write(arrivals)).execute());
    }
}
