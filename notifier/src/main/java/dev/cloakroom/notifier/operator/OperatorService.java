package dev.cloakroom.notifier.operator;

import dev.cloakroom.notifier.operator.CommandPlanner.Change;
import dev.cloakroom.notifier.operator.CommandPlanner.PlannedRetry;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.xa.XaCoordinator;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Runs operators' retry, resend and redirect commands. Each is planned and applied under the locks of its messages. */
public final class OperatorService {
    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final CommandPlanner planner;

    public OperatorService(XaCoordinator coordinator, Catalog catalog, CommandPlanner planner) {
        this.coordinator = coordinator;
        this.catalog = catalog;
        this.planner = planner;
    }

    public void retry(UUID id, CommandScope scope) {
        planner.probeNow(scope);
        applyToMessage(
                id,
                scope,
                "retry",
                message -> planner.retries(message, scope, CommandPlanner.UNSETTLED).stream()
                        .map(PlannedRetry::change)
                        .toList());
    }

    public void resend(UUID id, CommandScope scope) {
        planner.requireKnownOutlet(scope);
        applyToMessage(id, scope, "resend", message -> planner.resend(message, scope));
    }

    public Tally retryAll(CommandScope scope) {
        SuspendedMessages suspended = planner.suspended(scope);
        Set<String> paused = catalog.pauses().outlets();
        RetryCounter counter = new RetryCounter();
        planner.probeNow(scope);
        for (List<UUID> page : suspended.pages()) {
            coordinator.run(() -> {
                catalog.claims().lock(page);
                suspended.load(page).forEach(message -> counter.retry(message, scope, paused));
            });
        }
        return new Tally(counter.retried, counter.bytes, counter.noOutlet, counter.atPausedOutlets);
    }

    /** Redirects one delivery of a message. If several are unsettled, the scope must select one, or only one must be suspended. */
    public void redirect(UUID id, CommandScope scope, String to) {
        planner.requireRedirectTarget(scope, to);
        applyToMessage(id, scope, "redirect", message -> {
            List<Change> suspended = planner.redirects(message, scope, CommandPlanner.SUSPENDED, to);
            List<Change> plan =
                    suspended.isEmpty() ? planner.redirects(message, scope, CommandPlanner.UNSETTLED, to) : suspended;
            if (plan.size() > 1) {
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "Message " + id + " has " + plan.size()
                                + " deliveries that could be redirected. Name the outlet of one.");
            }
            return plan;
        });
    }

    public Tally redirectAll(CommandScope scope, String to) {
        planner.requireRedirectTarget(scope, to);
        SuspendedMessages suspended = planner.suspended(scope);
        long count = 0;
        long bytes = 0;
        for (List<UUID> page : suspended.pages()) {
            Tally part = coordinator.call(() -> redirectPage(suspended, page, scope, to));
            count += part.count();
            bytes += part.bytes();
        }
        return new Tally(count, bytes, 0, catalog.pauses().outlets().contains(to) ? count : 0);
    }

    /** The oldest message goes first, because the target may deliver in order. */
    private Tally redirectPage(SuspendedMessages suspended, List<UUID> page, CommandScope scope, String to) {
        catalog.claims().lock(page);
        long count = 0;
        long bytes = 0;
        for (Message message : suspended.load(page).stream()
                .sorted(Comparator.comparing(Message::receivedAt).thenComparing(Message::id))
                .toList()) {
            long made = CommandPlanner.apply(planner.redirects(message, scope, CommandPlanner.SUSPENDED, to), scope);
            count += made;
            bytes += made > 0 ? message.size() : 0;
        }
        return new Tally(count, bytes);
    }

    private void applyToMessage(UUID id, CommandScope scope, String verb, Function<Message, List<Change>> plan) {
        coordinator.run(() -> {
            catalog.claims().lock(List.of(id));
            if (CommandPlanner.apply(plan.apply(catalog.messages().find(id).orElseThrow()), scope) == 0) {
                throw planner.nothingTo(verb, id);
            }
        });
    }

    private final class RetryCounter {
        private long retried;
        private long bytes;
        private long noOutlet;
        private long atPausedOutlets;

        void retry(Message message, CommandScope scope, Set<String> paused) {
            List<PlannedRetry> retries = planner.retries(message, scope, CommandPlanner.SUSPENDED);
            noOutlet += CommandPlanner.targets(message, scope, CommandPlanner.SUSPENDED)
                            .size()
                    - retries.size();
            long before = retried;
            for (PlannedRetry retry : retries) {
                if (scope.dryRun() || retry.change().apply()) {
                    retried++;
                    atPausedOutlets += retry.outlets().stream().anyMatch(paused::contains) ? 1 : 0;
                }
            }
            bytes += retried > before ? message.size() : 0;
        }
    }
}
