package dev.cloakroom.notifier.operator;

import static java.util.stream.Collectors.joining;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Works out the changes that an operator's command makes to one message, without applying them. A dry run stops at the
 * plan.
 */
public final class CommandPlanner {
    static final Set<State> SUSPENDED = Set.of(State.SUSPENDED);
    static final Set<State> UNSETTLED = Set.of(State.SUSPENDED, State.PENDING, State.HELD);

    private final Catalog catalog;
    private final Supplier<OutletPolicies> policies;
    private final DeliveryCommands changes;
    private final Clock clock;

    public CommandPlanner(Catalog catalog, Supplier<OutletPolicies> policies, DeliveryCommands changes, Clock clock) {
        this.catalog = catalog;
        this.policies = policies;
        this.changes = changes;
        this.clock = clock;
    }

    /** One of the {@link DeliveryCommands}, ready to be applied. */
    interface Change {
        boolean apply();
    }

    /** The retry of one delivery, or the routing of a message that has none, with the outlets that it goes to. */
    record PlannedRetry(List<String> outlets, Change change) {}

    /** The termination of some of one message's {@linkplain #targets targets}. */
    record PlannedTermination(Message message, List<UUID> targets, boolean deletesPayload, List<Change> changes) {}

    /** Applies a plan, and returns the number of changes. A dry run only counts them. */
    static long apply(List<Change> plan, CommandScope scope) {
        long made = 0;
        for (Change change : plan) {
            made += scope.dryRun() || change.apply() ? 1 : 0;
        }
        return made;
    }

    /** Returns the ids of the deliveries that a command applies to, or the message's own id if it has no delivery. */
    static List<UUID> targets(Message message, CommandScope scope, Set<State> states) {
        return targetsMessageItself(message, scope, states)
                ? List.of(message.id())
                : deliveries(message, scope, states).map(Delivery::id).toList();
    }

    /** Returns the messages that a bulk command applies to. */
    SuspendedMessages suspended(CommandScope scope) {
        return new SuspendedMessages(catalog, policies.get(), scope, clock.instant());
    }

    /** Throws {@link ProblemException} if the scope names an outlet that does not exist. */
    void requireKnownOutlet(CommandScope scope) {
        Optional.ofNullable(scope.outlet()).ifPresent(policies.get()::require);
    }

    /** Skips a delivery whose outlet has been removed, and a message that matches no filter. */
    List<PlannedRetry> retries(Message message, CommandScope scope, Set<State> states) {
        if (targetsMessageItself(message, scope, states)) {
            requireNoReferences(message);
            List<String> outlets = policies.get().matching(MessageMetadata.of(message));
            return outlets.isEmpty()
                    ? List.of()
                    : List.of(new PlannedRetry(outlets, () -> changes.route(message, outlets, scope.actor())));
        }
        return deliveries(message, scope, states)
                .filter(this::hasOutlet)
                .map(delivery -> new PlannedRetry(
                        List.of(delivery.outlet()),
                        () -> delivery.state() == State.SUSPENDED
                                ? changes.reopen(message, delivery, 0, Duration.ZERO, scope.actor())
                                : changes.retryNow(message, delivery, scope.actor())))
                .toList();
    }

    /**
     * Plans the termination of a message that is named by its id. Unless the scope is narrowed, this also ends
     * {@code keep}.
     */
    PlannedTermination terminateOne(Message message, CommandScope scope) {
        catalog.references().transactionOf(message.id()).ifPresent(transaction -> {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "A reference to message " + message.id() + " is part of transaction " + transaction
                            + ". Settle that first.");
        });
        boolean isKept = message.staged() && catalog.messages().isKept(message.id());
        if (!isKept || !scope.isUnrestricted()) {
            return terminate(message, scope, UNSETTLED, isKept);
        }
        PlannedTermination plan = terminate(message, scope, UNSETTLED, false);
        List<Change> all = new ArrayList<>(plan.changes());
        all.add(() -> changes.stopKeeping(message, scope.actor()));
        return new PlannedTermination(message, plan.targets(), plan.deletesPayload(), all);
    }

    PlannedTermination terminateSuspended(Message message, CommandScope scope, boolean isKept) {
        return terminate(message, scope, SUSPENDED, isKept);
    }

    /**
     * Plans a resend to the outlets whose deliveries are settled, or to the named outlet unless its delivery is
     * unsettled.
     */
    List<Change> resend(Message message, CommandScope scope) {
        requireNoReferences(message);
        String outlet = scope.outlet();
        Map<String, Boolean> settled = new LinkedHashMap<>();
        message.deliveries().stream()
                .filter(delivery -> hasOutlet(delivery) && delivery.redirectedTo() == null)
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

    /** Plans the redirection of the deliveries in the given states. A message that has no delivery gets its first. */
    List<Change> redirects(Message message, CommandScope scope, Set<State> states, String to) {
        if (targetsMessageItself(message, scope, states)) {
            requireNoReferences(message);
            return List.of(() -> changes.route(message, List.of(to), scope.actor()));
        }
        return deliveries(message, scope, states)
                .filter(delivery -> !delivery.outlet().equals(to))
                .<Change>map(delivery -> () -> changes.redirect(message, delivery, to, scope.actor()))
                .toList();
    }

    /** Throws {@link ProblemException} unless deliveries in the scope can be redirected to this outlet. */
    void requireRedirectTarget(CommandScope scope, String to) {
        if (policies.get().require(to).equals(scope.outlet())) {
            throw new ProblemException(
                    ErrorCode.BAD_REQUEST, "A delivery cannot be redirected to its own outlet. Retry it instead.");
        }
    }

    /** Makes the outlets that are down try again at once, because an operator who retries has often just fixed one. */
    void probeNow(CommandScope scope) {
        if (!scope.dryRun()) {
            catalog.outletFlows().probeNow(scope.outlet(), clock.instant());
        }
    }

    /** Returns the error for a command that would change nothing. It describes the message's current state. */
    ProblemException nothingTo(String verb, UUID id) {
        Message message = catalog.messages().find(id).orElseThrow();
        boolean matchesNoOutlet = message.deliveries().isEmpty()
                && UNSETTLED.contains(message.state())
                && policies.get().matching(MessageMetadata.of(message)).isEmpty();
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

    private PlannedTermination terminate(Message message, CommandScope scope, Set<State> states, boolean staysKept) {
        List<UUID> targets = targets(message, scope, states);
        boolean hasOtherDelivery = message.deliveries().stream()
                .anyMatch(delivery -> UNSETTLED.contains(delivery.state()) && !targets.contains(delivery.id()));
        return new PlannedTermination(
                message,
                targets,
                message.staged() && !staysKept && !hasOtherDelivery,
                targetsMessageItself(message, scope, states)
                        ? List.of(() -> changes.terminateUnrouted(message, scope.actor()))
                        : deliveries(message, scope, states)
                                .<Change>map(delivery -> () -> changes.terminate(message, delivery, scope.actor()))
                                .toList());
    }

    /** A message has either references or deliveries. Otherwise its last delivery would release a payload that is still in use. */
    private void requireNoReferences(Message message) {
        if (message.deliveries().isEmpty()
                && message.state() != State.SUSPENDED
                && catalog.references().existFor(message.id())) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "Message " + message.id()
                            + " is the body of a JMS message, so it cannot go to an outlet. Fetch its payload, and send that instead.");
        }
    }

    private String describeState(Delivery delivery) {
        return delivery.state() + " at " + (hasOutlet(delivery) ? "" : "the removed ") + "outlet " + delivery.outlet()
                + (delivery.error() == null ? "" : " (" + delivery.error().code() + ")");
    }

    private boolean hasOutlet(Delivery delivery) {
        return policies.get().of(delivery.outlet()).isPresent();
    }

    private static boolean targetsMessageItself(Message message, CommandScope scope, Set<State> states) {
        return message.deliveries().isEmpty() && states.contains(message.state()) && scope.includesUnrouted(message);
    }

    private static Stream<Delivery> deliveries(Message message, CommandScope scope, Set<State> states) {
        return message.deliveries().stream()
                .filter(delivery -> states.contains(delivery.state()) && scope.includes(delivery));
    }
}
