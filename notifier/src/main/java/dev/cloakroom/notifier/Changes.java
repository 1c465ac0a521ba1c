package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.Schedule;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Facts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a rule or an operator can do to a message. Each change needs the thread's transaction and the message's
 * lock, publishes what follows from it, and answers false if an attempt has got there first.
 */
public final class Changes {
    private final Services services;
    private final Catalog catalog;
    private final Publisher publisher;
    private final Releases releases;

    public Changes(Services services, Publisher publisher, Releases releases) {
        this.services = services;
        this.catalog = services.catalog();
        this.publisher = publisher;
        this.releases = releases;
    }

    /** Begins a new run of attempts for a suspended delivery. */
    boolean reopen(Message message, Delivery delivery, int retries, Duration pause, String by) {
        Instant now = services.now();
        Optional<Due> due = catalog.interventions().reopen(delivery.id(), retries, now.plus(pause), now);
        due.ifPresent(next -> schedule(message, next, by));
        return due.isPresent();
    }

    /** Brings a pending delivery's next attempt forward. One that is due or under way is as early as it can be. */
    boolean hasten(Message message, Delivery delivery, String by) {
        catalog.interventions().hasten(delivery.id(), services.now()).ifPresent(next -> schedule(message, next, by));
        return true;
    }

    boolean terminate(Message message, Delivery delivery, String by) {
        boolean ended = catalog.interventions().terminate(delivery.id(), services.now());
        if (ended) {
            tell(Step.TERMINATED, message, delivery.outlet(), "Terminated at outlet " + delivery.outlet(), by);
            releases.claimsEnded(List.of(message.id()));
            if (catalog.lines().has(delivery.id())) {
                // Only after the commit: two that are terminated at once would each see the other still in line.
                publisher.publish(List.of(Notification.ofGap(message.id(), delivery, services.now())));
            }
        }
        return ended;
    }

    /** Gives a message that has no delivery its first ones. */
    boolean route(Message message, List<String> outlets, String by) {
        outlets.forEach(outlet -> tell(Step.RETRIED, message, outlet, "Sent to outlet " + outlet, by));
        return addDeliveries(message, outlets);
    }

    boolean resend(Message message, List<String> outlets, String by) {
        outlets.forEach(outlet -> tell(Step.RESENT, message, outlet, "Resent to outlet " + outlet, by));
        return addDeliveries(message, outlets);
    }

    /** Ends a message that has no delivery. */
    boolean abandon(Message message, String by) {
        catalog.messages().setOwnState(message.id(), State.TERMINATED, services.now());
        tell(Step.TERMINATED, message, null, "Terminated", by);
        releases.claimsEnded(List.of(message.id()));
        return true;
    }

    boolean stopKeeping(Message message, String by) {
        catalog.messages().stopKeeping(message.id());
        tell(Step.TERMINATED, message, null, "The keeping of its payload is ended", by);
        releases.claimsEnded(List.of(message.id()));
        return true;
    }

    private boolean addDeliveries(Message message, List<String> outlets) {
        catalog.messages().setOwnState(message.id(), null, services.now());
        publisher.publish(services.owe(message.id(), outlets));
        return true;
    }

    private void schedule(Message message, Due next, String by) {
        publisher.publish(new Schedule(services).add(next));
        tell(Step.RETRIED, message, next.outlet(), "Retried at outlet " + next.outlet(), by);
    }

    private void tell(Step step, Message message, @Nullable String outlet, String what, String by) {
        services.tell(step.of(Facts.of(message), what + " by " + by + ".")
                .outlet(outlet)
                .actor(by));
    }
}
