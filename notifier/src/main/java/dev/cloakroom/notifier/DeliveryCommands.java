package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.LifecycleStep;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.RetryScheduler;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.spi.model.MessageMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a rule or an operator can make to a message. Call each in a transaction that holds the message's
 * lock. Each publishes the messages that follow from it, and returns false if an attempt changed the delivery first.
 */
public final class DeliveryCommands {
    private final Services services;
    private final Catalog catalog;
    private final Publisher publisher;
    private final PayloadReleaser releaser;

    public DeliveryCommands(Services services, Publisher publisher, PayloadReleaser releaser) {
        this.services = services;
        this.catalog = services.catalog();
        this.publisher = publisher;
        this.releaser = releaser;
    }

    /** Starts a new run of attempts for a suspended delivery. */
    boolean reopen(Message message, Delivery delivery, int retries, Duration delay, String actor) {
        Instant now = services.now();
        Optional<DispatchMessage> dispatch =
                catalog.operatorActions().reopen(delivery.id(), retries, now.plus(delay), now);
        dispatch.ifPresent(next -> schedule(message, next, actor));
        return dispatch.isPresent();
    }

    /** Makes a pending delivery's next attempt due now. An attempt that is already due or running is not changed. */
    boolean retryNow(Message message, Delivery delivery, String actor) {
        catalog.operatorActions()
                .retryNow(delivery.id(), services.now())
                .ifPresent(next -> schedule(message, next, actor));
        return true;
    }

    boolean terminate(Message message, Delivery delivery, String actor) {
        boolean ended = catalog.operatorActions().terminate(delivery.id(), services.now());
        if (ended) {
            recordStep(
                    LifecycleStep.TERMINATED,
                    message,
                    delivery.outlet(),
                    "Terminated at outlet " + delivery.outlet(),
                    actor);
            releaser.releaseIfUnclaimed(List.of(message.id()));
            if (catalog.ordering().isOrdered(delivery.id())) {
                // The notifier starts the next delivery after the commit. If that were done here, two concurrent
                // terminations would each see the other as still waiting in the ordered batch.
                publisher.publish(List.of(Notification.ofGap(message.id(), delivery, services.now())));
            }
        }
        return ended;
    }

    /** Creates the first deliveries of a message that has none. */
    boolean route(Message message, List<String> outlets, String actor) {
        outlets.forEach(
                outlet -> recordStep(LifecycleStep.RETRIED, message, outlet, "Sent to outlet " + outlet, actor));
        return addDeliveries(message, outlets);
    }

    boolean resend(Message message, List<String> outlets, String actor) {
        outlets.forEach(
                outlet -> recordStep(LifecycleStep.RESENT, message, outlet, "Resent to outlet " + outlet, actor));
        return addDeliveries(message, outlets);
    }

    /** Terminates a message that has no delivery. */
    boolean terminateUnrouted(Message message, String actor) {
        catalog.messages().setOwnState(message.id(), State.TERMINATED, services.now());
        recordStep(LifecycleStep.TERMINATED, message, null, "Terminated", actor);
        releaser.releaseIfUnclaimed(List.of(message.id()));
        return true;
    }

    boolean stopKeeping(Message message, String actor) {
        catalog.messages().stopKeeping(message.id());
        recordStep(LifecycleStep.TERMINATED, message, null, "Retention of the payload was ended", actor);
        releaser.releaseIfUnclaimed(List.of(message.id()));
        return true;
    }

    private boolean addDeliveries(Message message, List<String> outlets) {
        catalog.messages().setOwnState(message.id(), null, services.now());
        publisher.publish(services.createDeliveries(message.id(), outlets));
        return true;
    }

    private void schedule(Message message, DispatchMessage next, String actor) {
        publisher.publish(new RetryScheduler(services).schedule(next));
        recordStep(LifecycleStep.RETRIED, message, next.outlet(), "Retried at outlet " + next.outlet(), actor);
    }

    private void recordStep(LifecycleStep step, Message message, @Nullable String outlet, String text, String actor) {
        services.recordStep(step.of(MessageMetadata.of(message), text + " by " + actor + ".")
                .outlet(outlet)
                .actor(actor));
    }
}
