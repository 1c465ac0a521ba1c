package dev.cloakroom.engine;

import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.status.DeadLetterWarning;
import dev.cloakroom.engine.status.RecoveryTask;
import dev.cloakroom.notifier.ack.ConsumerTimeoutService;
import dev.cloakroom.notifier.reference.ReferenceService;
import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.routes.flow.WaitingDispatcher;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.routes.send.RetryScheduler;
import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.staging.Staging;
import java.time.Clock;
import java.time.Duration;

/** Lists the background tasks of an engine's stores and routes, with their intervals. */
record EngineTasks(EngineStorageAssembler storage, EngineApi api, NodeWarnings warnings, Clock clock) {
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** Recovery and each store's deletions are separate tasks, so a resource that hangs blocks no other. */
    void scheduleForStores(TaskGroup tasks, PayloadReleaser releaser, Duration history) {
        ClusterMembership membership = storage.membership();
        Catalog catalog = storage.catalog();
        Staging staging = storage.staging();
        tasks.everyCritical(
                SECOND.multipliedBy(2),
                "transactions in doubt",
                new RecoveryTask(storage.coordinator().recovery(), warnings));
        for (String store : staging.stores().keySet()) {
            tasks.every(Duration.ofMillis(1), "deletion from store " + store, () -> {
                releaser.awaitRelease(store, SECOND);
                membership.haltIfFenced();
                if (!releaser.deleteReleased(store)) {
                    // Each pass writes its leases, and the traffic of any store would start the next one at once.
                    Thread.sleep(SECOND.toMillis());
                }
            });
        }
        tasks.every(
                Duration.ofMinutes(10),
                "records of delivered files",
                membership.onLeader(
                        () -> catalog.deliveredFiles().purge(clock.instant().minus(Duration.ofDays(1)))));
        tasks.every(SECOND.multipliedBy(2), "abandoned drafts", staging::releaseAbandonedDrafts);
        tasks.every(SECOND.multipliedBy(10), "interrupted backups", membership.onLeader(api.backups()::endIdle));
        tasks.every(Duration.ofMinutes(5), "leases", staging::renewLeases);
        tasks.every(
                SECOND.multipliedBy(5),
                "purging history",
                membership.onLeader(() ->
                        catalog.purge().deleteOlderThan(clock.instant().minus(history), SourceReceiver.KEY_PREFIX)));
        tasks.every(SECOND, "expiry of kept payloads", membership.onLeader(releaser::expireKept));
    }

    void scheduleForRoutes(TaskGroup tasks, QueueAdmin queueAdmin, RetryScheduler retries) {
        ClusterMembership membership = storage.membership();
        WaitingDispatcher dispatcher = api.delivering().dispatcher();
        ConsumerTimeoutService consumerTimeouts = api.delivering().consumerTimeouts();
        tasks.everyCritical(SECOND, "paused outlets", api.delivering().sendRoutes()::reconcile);
        tasks.every(SECOND, "health checks", api.monitoring().health()::probeServers);
        tasks.every(
                SECOND.multipliedBy(2),
                "dead letters",
                membership.onLeader(new DeadLetterWarning(queueAdmin, warnings, clock)::update));
        tasks.every(SECOND, "warnings", api.monitoring().warningReporter()::publish);
        tasks.every(SECOND.dividedBy(2), "consumer timeouts", () -> {
            consumerTimeouts.renew();
            membership.onLeader(consumerTimeouts::expire).run();
        });
        ReferenceService references = api.receiving().references();
        tasks.every(SECOND, "expiry of references", membership.onLeader(references::endDue));
        tasks.every(
                SECOND.multipliedBy(10),
                "unfinished references",
                membership.onLeader(() -> references.warnOfUnfinished(warnings)));
        tasks.every(
                Duration.ofMinutes(1),
                "clean-up of removed outlets",
                membership.onLeader(api.delivering().outlets()::warnOfUnfinishedCleanup));
        tasks.every(Duration.ofMillis(10), "waiting deliveries", () -> {
            dispatcher.awaitWork();
            dispatcher.dispatch();
        });
        tasks.every(SECOND, "retries", membership.onLeader(retries::publishDueSoon));
        tasks.every(
                SECOND, "idle transactions", membership.onLeader(api.receiving().transactions()::expireIdle));
    }
}
