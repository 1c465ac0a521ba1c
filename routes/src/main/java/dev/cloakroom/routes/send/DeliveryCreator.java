package dev.cloakroom.routes.send;

import dev.cloakroom.routes.flow.WaitingDispatcher;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.NewDelivery;
import dev.cloakroom.sql.delivery.WaitingStateMachine;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Creates deliveries and their first placeholders. The caller publishes the placeholders in the same transaction. */
public final class DeliveryCreator {
    private final XaCoordinator coordinator;
    private final Supplier<OutletPolicies> policies;
    private final WaitingDispatcher dispatcher;
    private final MessageEventRecorder steps;
    private final Clock clock;
    private final DeliveryStateMachine states;
    private final WaitingStateMachine waitingStates;

    public DeliveryCreator(
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            WaitingDispatcher dispatcher,
            MessageEventRecorder steps,
            Clock clock) {
        this.coordinator = coordinator;
        this.policies = policies;
        this.dispatcher = dispatcher;
        this.steps = steps;
        this.clock = clock;
        this.states = catalog.deliveryStates();
        this.waitingStates = catalog.waitingStates();
    }

    /** Creates a delivery in the current transaction, and returns what to publish. Only a resend repeats one that is delivered. */
    public List<BrokerMessage> create(MessageMetadata message, String outlet, boolean isResend) {
        NewDelivery delivery = prepare(
                message,
                outlet,
                policies.get().of(outlet).map(OutletPolicy::flow).orElse(FlowPolicy.DEFAULT),
                null);
        return states.createOrReplace(message.id(), delivery, isResend, clock.instant())
                ? placeholdersOf(message, delivery)
                : List.of();
    }

    /**
     * Describes a delivery that the caller records in the current transaction. At an outlet with a rate or a window, it waits behind the
     * earlier ones.
     *
     * @param place its position in an ordered batch, if it is in one
     */
    public NewDelivery prepare(MessageMetadata message, String outlet, FlowPolicy flow, @Nullable Integer place) {
        UUID key = flow.orderKeyOf(message);
        boolean isWaiting = key == null && (place == null || place == 0) && (flow.hasRate() || flow.window() != null);
        if (key == null && !isWaiting) {
            return new NewDelivery(Ids.next(), outlet, place);
        }
        dispatcher.wakeAfterCommit();
        return new NewDelivery(Ids.next(), outlet, place, key, isWaiting, coordinator.transactionId());
    }

    /** Returns the placeholder of a new delivery, or nothing if the delivery must wait. */
    public List<BrokerMessage> placeholdersOf(MessageMetadata message, NewDelivery delivery) {
        return delivery.startsAtOnce()
                ? List.of(firstPlaceholder(new DispatchMessage(
                                delivery.outlet(), new AttemptId(message.id(), delivery.id(), 1), null))
                        .batchableIfSmall(message.size()))
                : List.of();
    }

    /** Creates the first placeholder of a delivery. */
    public BrokerMessage firstPlaceholder(DispatchMessage dispatch) {
        steps.traceStep(
                dispatch.attemptId().messageId(),
                "placeholder",
                "Published on " + QueueAdmin.nameOf(dispatch.outlet()) + ".");
        return BrokerMessage.of(dispatch);
    }

    /** Lets the next delivery of each key start after the current transaction. Call it once these messages' deliveries are fully settled. */
    public void unblockKeysOf(List<UUID> messages) {
        if (!messages.isEmpty() && waitingStates.checkKeysOf(messages)) {
            dispatcher.wakeAfterCommit();
        }
    }
}
