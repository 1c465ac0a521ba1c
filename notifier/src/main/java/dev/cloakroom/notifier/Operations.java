package dev.cloakroom.notifier;

import dev.cloakroom.notifier.Plans.Change;
import dev.cloakroom.notifier.Plans.Retry;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Catalog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/** Runs operators' retry and resend commands. Each is planned and applied under the locks of its messages. */
public final class Operations {
    private final Services services;
    private final Catalog catalog;
    private final Plans planner;

    public Operations(Services services, Changes commands) {
        this.services = services;
        this.catalog = services.catalog();
        this.planner = new Plans(services, commands);
    }

    public void retry(UUID id, Scope scope) {
        applyToMessage(
                id,
                scope,
                "retry",
                message -> planner.retries(message, scope, Plans.UNSETTLED).stream()
                        .map(Retry::change)
                        .toList());
    }

    public void resend(UUID id, Scope scope) {
        Optional.ofNullable(scope.outlet()).ifPresent(services.outlets()::require);
        applyToMessage(id, scope, "resend", message -> planner.resend(message, scope));
    }

    public Tally retryAll(Scope scope) {
        SuspendedMessages suspended = new SuspendedMessages(services, scope);
        Set<String> paused = catalog.pauses().outlets();
        RetryCounter counter = new RetryCounter();
        for (List<UUID> page : suspended.pages()) {
            services.coordinator().run(() -> {
                catalog.claims().lock(page);
                suspended.load(page).forEach(message -> counter.retry(message, scope, paused));
            });
        }
        return new Tally(counter.retried, counter.bytes, counter.noOutlet, counter.atPausedOutlets);
    }

    private void applyToMessage(UUID id, Scope scope, String verb, Function<Message, List<Change>> plan) {
        services.coordinator().run(() -> {
            catalog.claims().lock(List.of(id));
            if (Plans.make(plan.apply(catalog.messages().find(id).orElseThrow()), scope) == 0) {
                throw planner.nothingTo(verb, id);
            }
        });
    }

    private final class RetryCounter {
        private long retried;
        private long bytes;
        private long noOutlet;
        private long atPausedOutlets;

        void retry(Message message, Scope scope, Set<String> paused) {
            List<Retry> retries = planner.retries(message, scope, Plans.SUSPENDED);
            noOutlet += Plans.targets(message, scope, Plans.SUSPENDED).size() - retries.size();
            long before = retried;
            for (Retry retry : retries) {
                if (scope.dryRun() || retry.change().make()) {
                    retried++;
                    atPausedOutlets += retry.outlets().stream().anyMatch(paused::contains) ? 1 : 0;
                }
            }
            bytes += retried > before ? message.size() : 0;
        }
    }
}
