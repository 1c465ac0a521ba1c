package dev.cloakroom.routes.send;

import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.time.Clock;
import java.util.List;
import java.util.UUID;

/** Creates deliveries and their first placeholders. The caller publishes the placeholders in the same transaction. */
public final class DeliveryCreator {
    private final MessageEventRecorder steps;
    private final Clock clock;
    private final DeliveryStateMachine states;

    public DeliveryCreator(Catalog catalog, MessageEventRecorder steps, Clock clock) {
        this.steps = steps;
        this.clock = clock;
        this.states = catalog.deliveryStates();
    }

    /** Creates a delivery for each outlet in the current transaction, and returns their placeholders. */
    public List<BrokerMessage> create(UUID message, List<String> outlets) {
        return outlets.stream()
                .map(outlet -> firstPlaceholder(states.createOrReplace(message, outlet, clock.instant())))
                .toList();
    }

    /** Creates the first placeholder of a delivery that the caller records. */
    public BrokerMessage firstPlaceholder(DispatchMessage dispatch) {
        steps.traceStep(
                dispatch.attemptId().messageId(),
                "placeholder",
                "Published on " + QueueAdmin.nameOf(dispatch.outlet()) + ".");
        return BrokerMessage.of(dispatch);
    }
}
