package dev.cloakroom.sql.delivery;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.util.Comparator;
import java.util.List;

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
                state() == State.SUSPENDED ? DeliveryRowMappers.NO_OUTLET : null,
                deliveries.stream()
                        .sorted(Comparator.comparing(NewDelivery::outlet))
                        .map(delivery ->
                                new Delivery(delivery.id(), delivery.outlet(), State.PENDING, 0, 0, null, null))
                        .toList());
    }
}
