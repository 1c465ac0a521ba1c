package dev.cloakroom.routes.send;

import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.time.Instant;
import java.util.List;

/** How the transfer of one attempt ended. The outcome is not yet recorded. */
sealed interface TransferResult {
    Attempt attempt();

    /** The destination has the payload, or gets it with the commit. */
    record Written(Attempt attempt, Outlet.Written written, List<HeldMessageWriter> heldMessages)
            implements TransferResult {}

    /**
     * A consumer gets a placeholder.
     *
     * @param deadline the latest time for the consumer's first request for the payload
     * @param messages the messages to publish in the transaction
     */
    record Forwarded(Attempt attempt, Instant deadline, List<BrokerMessage> messages) implements TransferResult {}

    /** Flow control has held the attempt back, so it has not begun. */
    record Waiting(Attempt attempt) implements TransferResult {}

    /** The attempt has failed. */
    record Failed(Attempt attempt, DeliveryException failure) implements TransferResult {}
}
