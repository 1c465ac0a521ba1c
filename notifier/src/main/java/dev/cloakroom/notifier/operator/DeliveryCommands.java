package dev.cloakroom.notifier.operator;

import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.jms.Notification;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.routes.send.DeliveryCreator;
import dev.cloakroom.routes.send.RetryScheduler;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.MessageDao;
import dev.cloakroom.sql.reference.ReferenceStateMachine;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a rule or an operator can make to a message. Call each in a transaction that holds the message's
 * lock. Each publishes the resulting broker messages, and returns false if an attempt changed the delivery first.
 */
public final class DeliveryCommands {
    private final DeliveryCreator creator;
    private final RetryScheduler retryScheduler;
    private final Publisher publisher;
    private final PayloadReleaser releaser;
    private final MessageEventRecorder steps;
    private final Clock clock;
    private final DeliveryDao deliveries;
    private final DeliveryStateMachine states;
    private final MessageDao messages;
    private final ReferenceStateMachine references;

    public DeliveryCommands(
            Catalog catalog,
            DeliveryCreator creator,
            RetryScheduler retryScheduler,
            Publisher publisher,
            PayloadReleaser releaser,
            MessageEventRecorder steps,
            Clock clock) {
        this.creator = creator;
        this.retryScheduler = retryScheduler;
        this.publisher = publisher;
        this.releaser = releaser;
        this.steps = steps;
        this.clock = clock;
        this.deliveries = catalog.deliveries();
        this.states = catalog.deliveryStates();
        this.messages = catalog.messages();
        this.references = catalog.referenceStates();
    }

    /** Starts a new series of attempts for a suspended delivery. */
    public boolean reopen(Message message, Delivery delivery, int retries, Duration delay, String actor) {
        Instant now = clock.instant();
        Optional<DispatchMessage> dispatch = states.reopen(delivery.id(), retries, now.plus(delay), now);
        dispatch.ifPresent(next -> schedule(message, next, actor));
        return dispatch.isPresent();
    }

    /** Makes a pending delivery's next attempt due now. An attempt that is already due or running is not changed. */
    boolean retryNow(Message message, Delivery delivery, String actor) {
        states.retryNow(delivery.id(), clock.instant()).ifPresent(next -> schedule(message, next, actor));
        return true;
    }

    public boolean terminate(Message message, Delivery delivery, String actor) {
        boolean ended = states.terminate(delivery.id(), null, clock.instant());
        if (ended) {
            recordStep(
                    MessageEventType.TERMINATED,
                    message,
                    delivery.outlet(),
                    "Terminated at outlet " + delivery.outlet(),
                    actor);
            releaser.releaseIfUnclaimed(List.of(message.id()));
            unblockSuccessor(message, delivery);
        }
        return ended;
    }

    /** Ends a delivery, and creates one for another outlet. If the message is already unsettled or delivered there, that delivery takes its place. */
    public boolean redirect(Message message, Delivery delivery, String to, String actor) {
        boolean ended = states.terminate(delivery.id(), to, clock.instant());
        if (ended) {
            recordStep(
                    MessageEventType.REDIRECTED,
                    message,
                    delivery.outlet(),
                    "Redirected from outlet " + delivery.outlet() + " to outlet " + to,
                    actor);
            publisher.publish(creator.create(MessageMetadata.of(message), to, false));
            releaser.releaseIfUnclaimed(List.of(message.id()));
            unblockSuccessor(message, delivery);
        }
        return ended;
    }

    /** Creates the first deliveries of a message that has none. */
    boolean route(Message message, List<String> outlets, String actor) {
        outlets.forEach(
                outlet -> recordStep(MessageEventType.RETRIED, message, outlet, "Sent to outlet " + outlet, actor));
        return addDeliveries(message, outlets);
    }

    boolean resend(Message message, List<String> outlets, String actor) {
        outlets.forEach(
                outlet -> recordStep(MessageEventType.RESENT, message, outlet, "Resent to outlet " + outlet, actor));
        return addDeliveries(message, outlets);
    }

    /** Terminates a message that has no delivery, together with its references. */
    boolean terminateUnrouted(Message message, String actor) {
        references.terminateAllOf(message.id(), clock.instant());
        messages.setOwnState(message.id(), State.TERMINATED, clock.instant());
        recordStep(MessageEventType.TERMINATED, message, null, "Terminated", actor);
        releaser.releaseIfUnclaimed(List.of(message.id()));
        return true;
    }

    boolean stopKeeping(Message message, String actor) {
        messages.stopKeeping(message.id());
        recordStep(MessageEventType.TERMINATED, message, null, "Retention of the payload was ended", actor);
        releaser.releaseIfUnclaimed(List.of(message.id()));
        return true;
    }

    /**
     * Makes the notifier start the next delivery after the commit. If that were done here, two concurrent terminations would each see the other
     * as still waiting.
     */
    private void unblockSuccessor(Message message, Delivery ended) {
        if (deliveries.isOrdered(ended.id())) {
            publisher.publish(List.of(Notification.ofGap(message.id(), ended, clock.instant())));
        }
    }

    private boolean addDeliveries(Message message, List<String> outlets) {
        messages.setOwnState(message.id(), null, clock.instant());
        outlets.forEach(outlet -> publisher.publish(creator.create(MessageMetadata.of(message), outlet, true)));
        return true;
    }

    private void schedule(Message message, DispatchMessage next, String actor) {
        publisher.publish(retryScheduler.schedule(next));
        recordStep(MessageEventType.RETRIED, message, next.outlet(), "Retried at outlet " + next.outlet(), actor);
    }

    private void recordStep(
            MessageEventType step, Message message, @Nullable String outlet, String text, String actor) {
        steps.record(steps.entry(step, MessageMetadata.of(message), text + " by " + actor + ".")
                .outlet(outlet)
                .actor(actor));
    }
}
