package dev.cloakroom.notifier;

import static java.util.stream.Collectors.joining;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Facts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Works out the changes that an operator's command makes to one message, without applying them. A dry run stops at the
 * plan.
 */
final class Plans {
    static final Set<State> SUSPENDED = Set.of(State.SUSPENDED);
    static final Set<State> UNSETTLED = Set.of(State.SUSPENDED, State.PENDING, State.HELD);

    private final Services services;
    private final Changes changes;

    Plans(Services services, Changes changes) {
        this.services = services;
        this.changes = changes;
    }

    /** One of the {@link Changes}, ready to be applied. */
    interface Change {
        boolean make();
    }

    /** The retry of one delivery, or the routing of a message that has none, with the outlets that it goes to. */
    record Retry(List<String> outlets, Change change) {}

    /** The termination of some of one message's {@linkplain #targets targets}. */
    record Termination(Message message, List<UUID> targets, boolean deletesPayload, List<Change> changes) {}

    /** Applies a plan, and returns the number of changes. A dry run only counts them. */
    static long make(List<Change> plan, Scope scope) {
        long made = 0;
        for (Change change : plan) {
            made += scope.dryRun() || change.make() ? 1 : 0;
        }
        return made;
    }

    /** Returns the ids of the deliveries that a command applies to, or the message's own id if it has no delivery. */
    static List<UUID> targets(Message message, Scope scope, Set<State> states) {
        return targetsMessageItself(message, scope, states)
                ? List.of(message.id())
                : deliveries(message, scope, states).map(Delivery::id).toList();
    }

    /** Skips a delivery whose outlet has been removed, and a message that matches no filter. */
    List<Retry> retries(Message message, Scope scope, Set<State> states) {
        if (targetsMessageItself(message, scope, states)) {
            List<String> outlets = services.outlets().wanting(Facts.of(message));
            return outlets.isEmpty()
                    ? List.of()
                    : List.of(new Retry(outlets, () -> changes.route(message, outlets, scope.actor())));
        }
        return deliveries(message, scope, states)
                .filter(this::hasOutlet)
                .map(delivery -> new Retry(
                        List.of(delivery.outlet()),
                        () -> delivery.state() == State.SUSPENDED
                                ? changes.reopen(message, delivery, 0, Duration.ZERO, scope.actor())
                                : changes.hasten(message, delivery, scope.actor())))
                .toList();
    }

    /**
     * Plans the termination of a message that is named by its id. Unless the scope is narrowed, this also ends
     * {@code keep}.
     */
    Termination terminateOne(Message message, Scope scope) {
        boolean isKept = message.staged() && services.catalog().messages().isKept(message.id());
        if (!isKept || !scope.isWhole()) {
            return terminate(message, scope, UNSETTLED, isKept);
        }
        Termination plan = terminate(message, scope, UNSETTLED, false);
        List<Change> all = new ArrayList<>(plan.changes());
        all.add(() -> changes.stopKeeping(message, scope.actor()));
        return new Termination(message, plan.targets(), plan.deletesPayload(), all);
    }

    Termination terminateSuspended(Message message, Scope scope, boolean isKept) {
        return terminate(message, scope, SUSPENDED, isKept);
    }

    /**
     * Plans a resend to the outlets whose deliveries are settled, or to the named outlet unless its delivery is
     * unsettled.
     */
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
                ? List.of(() -> changes.resend(message, outlets, scope.actor()))
                : List.of();
    }

    /** Returns the error for a command that would change nothing. It describes the message's current state. */
    ProblemException nothingTo(String verb, UUID id) {
        Message message = services.catalog().messages().find(id).orElseThrow();
        boolean matchesNoOutlet = message.deliveries().isEmpty()
                && UNSETTLED.contains(message.state())
                && services.outlets().wanting(Facts.of(message)).isEmpty();
        boolean needsOutlet = verb.equals("resend") && message.deliveries().isEmpty() && message.staged();
        String stateText = message.deliveries().isEmpty()
                ? message.state() + " with no delivery"
                : message.deliveries().stream().map(this::describeState).collect(joining(", "));
        return new ProblemException(
                ErrorCode.WRONG_STATE,
                "There is nothing to " + verb + ". Message " + id + " is " + stateText + ", and its payload is "
                        + (message.staged() ? "staged." : "deleted.")
                        + (matchesNoOutlet
                                ? " No outlet's filter takes it. Change a filter, or resend it to an outlet."
                                : "")
                        + (needsOutlet ? " Name an outlet: cloakroom resend " + id + " --outlet NAME" : ""));
    }

    private Termination terminate(Message message, Scope scope, Set<State> states, boolean staysKept) {
        List<UUID> targets = targets(message, scope, states);
        boolean hasOtherDelivery = message.deliveries().stream()
                .anyMatch(delivery -> UNSETTLED.contains(delivery.state()) && !targets.contains(delivery.id()));
        return new Termination(
                message,
                targets,
                message.staged() && !staysKept && !hasOtherDelivery,
                targetsMessageItself(message, scope, states)
                        ? List.of(() -> changes.abandon(message, scope.actor()))
                        : deliveries(message, scope, states)
                                .<Change>map(delivery -> () -> changes.terminate(message, delivery, scope.actor()))
                                .toList());
    }

    private String describeState(Delivery delivery) {
        return delivery.state() + " at " + (hasOutlet(delivery) ? "" : "the removed ") + "outlet " + delivery.outlet()
                + (delivery.error() == null ? "" : " (" + delivery.error().code() + ")");
    }

    private boolean hasOutlet(Delivery delivery) {
        return services.outlets().of(delivery.outlet()).isPresent();
    }

    private static boolean targetsMessageItself(Message message, Scope scope, Set<State> states) {
        return message.deliveries().isEmpty() && states.contains(message.state()) && scope.takesUnowed(message);
    }

    private static Stream<Delivery> deliveries(Message message, Scope scope, Set<State> states) {
        return message.deliveries().stream()
                .filter(delivery -> states.contains(delivery.state()) && scope.takes(delivery));
    }
}
