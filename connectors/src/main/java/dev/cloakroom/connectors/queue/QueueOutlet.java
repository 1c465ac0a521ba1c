package dev.cloakroom.connectors.queue;

import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;

/**
 * Has the node publish a placeholder to a queue, in the commit that starts its timeout. The consumer fetches the
 * payload,
 * and sends an ACK or a NACK.
 */
final class QueueOutlet implements Outlet {
    private final String queue;

    QueueOutlet(String queue) {
        this.queue = queue;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        // Fails if the payload is known to be missing, so that no consumer tries to fetch it.
        payload.open();
        return new Forwarded(queue);
    }

    @Override
    public String test() {
        return "A queue outlet has no destination to check. Its consumers connect to the node.";
    }

    @Override
    public boolean canShareTransaction() {
        return true;
    }
}
