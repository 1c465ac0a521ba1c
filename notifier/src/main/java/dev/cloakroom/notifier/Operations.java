package dev.cloakroom.notifier;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.notifier.Plans.Change;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Catalog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What operators ask for: retry, terminate and resend. Each is planned and made under its messages' locks. */
public final class Operations {
    private static final Logger LOG = LoggerFactory.getLogger(Operations.class);
    private static final int PAGE = 100;
    private static final Set<State> STUCK = Set.of(State.SUSPENDED);
    private static final Set<State> UNSETTLED = Set.of(State.SUSPENDED, State.PENDING, State.HELD);

    private final Services services;
    private final Catalog catalog;
    private final Plans plans;

    public Operations(Services services, Changes changes) {
        this.services = services;
        this.catalog = services.catalog();
        this.plans = new Plans(services, changes);
    }

    public void retry(UUID id, Scope scope) {
        one(id, scope, "retry", message -> plans.retry(message, scope, UNSETTLED));
    }

    /** Unless the scope is narrowed, this also ends {@code keep}, so that the payload goes. */
    public void terminate(UUID id, Scope scope) {
        one(id, scope, "terminate", message -> {
            List<Change> plan = new ArrayList<>(plans.terminate(message, scope, UNSETTLED));
            plan.addAll(scope.isWhole() ? plans.stopKeeping(message, scope) : List.of());
            return plan;
        });
    }

    public void resend(UUID id, Scope scope) {
        Optional.ofNullable(scope.outlet()).ifPresent(services.outlets()::require);
        one(id, scope, "resend", message -> plans.resend(message, scope));
    }

    public Tally retryAll(Scope scope) {
        return all(scope, message -> plans.retry(message, scope, STUCK));
    }

    public Tally terminateAll(Scope scope) {
        Tally ended = all(scope, message -> plans.terminate(message, scope, STUCK));
        if (!scope.dryRun() && ended.count() > 0) {
            LOG.info(
                    "Suspended deliveries are terminated by {}: {}, of {} bytes, at {} with {}",
                    scope.actor(),
                    ended.count(),
                    ended.bytes(),
                    requireNonNullElse(scope.outlet(), "any outlet"),
                    requireNonNullElse(scope.code(), "any code"));
        }
        return ended;
    }

    private void one(UUID id, Scope scope, String verb, Function<Message, List<Change>> planner) {
        if (carryOut(List.of(id), scope, planner).count() == 0) {
            throw nothingTo(verb, catalog.messages().find(id).orElseThrow());
        }
    }

    /** A page at a time, and each message once, however soon it is suspended again. */
    private Tally all(Scope scope, Function<Message, List<Change>> planner) {
        Instant start = Collections.min(List.of(services.now(), requireNonNullElse(scope.before(), Instant.MAX)));
        requireKnown(scope.outlet());
        Tally total = new Tally(0, 0);
        UUID after = new UUID(0, 0);
        while (true) {
            List<UUID> page = catalog.interventions().suspendedAfter(after, scope.outlet(), scope.code(), start, PAGE);
            if (page.isEmpty()) {
                return total;
            }
            Tally part = carryOut(page, scope, planner);
            total = new Tally(total.count() + part.count(), total.bytes() + part.bytes());
            after = page.get(page.size() - 1);
        }
    }

    private Tally carryOut(List<UUID> ids, Scope scope, Function<Message, List<Change>> planner) {
        return services.coordinator().call(() -> {
            catalog.claims().lock(ids);
            Set<UUID> spared = scope.before() == null
                    ? Set.of()
                    : catalog.interventions().suspendedSince(ids, scope.outlet(), scope.code(), scope.before());
            long count = 0;
            long bytes = 0;
            for (Message message : catalog.messages()
                    .findAll(ids.stream().filter(id -> !spared.contains(id)).toList())) {
                long before = count;
                for (Change change : planner.apply(message)) {
                    count += scope.dryRun() || change.make() ? 1 : 0;
                }
                bytes += count > before ? message.size() : 0;
            }
            return new Tally(count, bytes);
        });
    }

    /** A misspelt outlet must not pass for one that has nothing suspended. A removed one may still have. */
    private void requireKnown(@Nullable String outlet) {
        if (outlet != null && catalog.totals().suspended().stream().noneMatch(group -> outlet.equals(group.outlet()))) {
            services.outlets().require(outlet);
        }
    }

    private ProblemException nothingTo(String verb, Message message) {
        String standing = message.deliveries().isEmpty()
                ? message.state() + " with no delivery"
                : message.deliveries().stream().map(this::standing).collect(joining(", "));
        return new ProblemException(
                ErrorCode.WRONG_STATE,
                "There is nothing to " + verb + ". Message " + message.id() + " is " + standing
                        + ", and its payload is " + (message.staged() ? "staged." : "deleted."));
    }

    private String standing(Delivery delivery) {
        return delivery.state() + " at "
                + (services.outlets().of(delivery.outlet()).isPresent() ? "" : "the removed ") + "outlet "
                + delivery.outlet()
                + (delivery.error() == null ? "" : " (" + delivery.error().code() + ")");
    }
}
