package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Facts;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Decides what an operator's command means for one message, without doing it. A dry run is a plan that is not made. */
final class Plans {

    private final Services services;
    private final Changes changes;

    Plans(Services services, Changes changes) {
        this.services = services;
        this.changes = changes;
    }

    /** One of the {@link Changes}, ready to be made. */
    interface Change {
        boolean make();
    }

    /** Leaves out what is owed to an outlet that has been removed. */
    List<Change> retry(Message message, Scope scope, Set<State> states) {
        if (isUnowed(message, scope, states)) {
            List<String> outlets = services.outlets().wanting(Facts.of(message));
            return List.of(() -> changes.owe(message, outlets, scope.actor()));
        }
        return deliveries(message, scope, states)
                .filter(this::hasOutlet)
                .<Change>map(delivery -> () -> delivery.state() == State.SUSPENDED
                        ? changes.reopen(message, delivery, 0, Duration.ZERO, scope.actor())
                        : changes.hasten(message, delivery, scope.actor()))
                .toList();
    }

    List<Change> terminate(Message message, Scope scope, Set<State> states) {
        if (isUnowed(message, scope, states)) {
            return List.of(() -> changes.abandon(message, scope.actor()));
        }
        return deliveries(message, scope, states)
                .<Change>map(delivery -> () -> changes.terminate(message, delivery, scope.actor()))
                .toList();
    }

    List<Change> stopKeeping(Message message, Scope scope) {
        return message.staged() && services.catalog().messages().isKept(message.id())
                ? List.of(() -> changes.stopKeeping(message, scope.actor()))
                : List.of();
    }

    /** To the outlets whose deliveries are settled, or to one that is named and is not still owed the message. */
    List<Change> resend(Message message, Scope scope) {
        String outlet = scope.outlet();
        Map<String, Boolean> settled = new LinkedHashMap<>();
        message.deliveries().stream()
                .filter(this::hasOutlet)
                .forEach(delivery -> settled.put(
                        delivery.outlet(),
                        delivery.state() == State.DELIVERED || delivery.state() == State.TERMINATED));
        List<String> outlets = (outlet == null ? settled.keySet().stream() : Stream.of(outlet))
                .filter(name -> settled.getOrDefault(name, true))
                .toList();
        return message.staged() && !outlets.isEmpty()
                ? List.of(() -> changes.owe(message, outlets, scope.actor()))
                : List.of();
    }

    private boolean hasOutlet(Delivery delivery) {
        return services.outlets().of(delivery.outlet()).isPresent();
    }

    private static boolean isUnowed(Message message, Scope scope, Set<State> states) {
        return message.deliveries().isEmpty() && states.contains(message.state()) && scope.takesUnowed(message);
    }

    private static Stream<Delivery> deliveries(Message message, Scope scope, Set<State> states) {
        return message.deliveries().stream()
                .filter(delivery -> states.contains(delivery.state()) && scope.takes(delivery));
    }
}
