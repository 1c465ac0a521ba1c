package dev.cloakroom.notifier.operator;

import dev.cloakroom.notifier.operator.CommandPlanner.Change;
import dev.cloakroom.notifier.operator.CommandPlanner.PlannedRetry;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.xa.XaCoordinator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Runs operators' retry and resend commands. Each is planned and applied under the locks of its messages. */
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
        for (List<UUID> page : suspended.pages()) {
            coordinator.run(() -> {
                catalog.claims().lock(page);
                suspended.load(page).forEach(message -> counter.retry(message, scope, paused));
            });
        }
        return new Tally(counter.retried, counter.bytes, counter.noOutlet, counter.atPausedOutlets);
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
