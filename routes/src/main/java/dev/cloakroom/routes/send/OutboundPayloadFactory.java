package dev.cloakroom.routes.send;

import dev.cloakroom.journal.Tracer;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.staging.Staging;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Creates the payload that an outlet reads in one attempt. */
public final class OutboundPayloadFactory {
    private final Staging staging;
    private final Tracer tracer;
    private final PlaceholderFactory placeholders;
    private final HeldMessageFactory heldMessages;
    private final LongSupplier ticker;
    private final DeliveryDao deliveries;

    public OutboundPayloadFactory(
            Catalog catalog,
            Staging staging,
            Tracer tracer,
            PlaceholderFactory placeholders,
            HeldMessageFactory heldMessages,
            LongSupplier ticker) {
        this.staging = staging;
        this.tracer = tracer;
        this.placeholders = placeholders;
        this.heldMessages = heldMessages;
        this.ticker = ticker;
        this.deliveries = catalog.deliveries();
    }

    /** Must be called on the transaction's thread. The timeouts are null unless the outlet awaits an ACK. */
    OutboundPayload create(Attempt attempt, @Nullable ConsumerTimeouts timeouts) {
        return new OutboundPayload(attempt, timeouts, staging, deliveries, tracer, placeholders, heldMessages, ticker);
    }
}
