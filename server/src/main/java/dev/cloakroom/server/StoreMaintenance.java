package dev.cloakroom.server;

import dev.cloakroom.notifier.PayloadReleaser;
import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.routes.Services;
import dev.cloakroom.xa.Recovery;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Schedules XA recovery and the deletion of payloads as separate tasks, so a resource that hangs blocks no other. */
record StoreMaintenance(Services services, ClusterMembership membership, PayloadReleaser releases) {
    private static final String RECOVERY_WARNING = "recovery ";

    void start(TaskScheduler scheduler) {
        Set<String> raised = ConcurrentHashMap.newKeySet();
        scheduler.everyCritical(Duration.ofSeconds(2), "transactions in doubt", () -> recover(raised));
        for (String store : services.staging().stores().keySet()) {
            scheduler.every(Duration.ofMillis(1), "deletion from store " + store, () -> {
                releases.awaitRelease(store, Duration.ofSeconds(1));
                membership.onLeader(() -> releases.deleteReleased(store)).run();
            });
        }
    }

    /** Each problem is a warning of its own, so it is logged once, even if several outlets share a folder. */
    private void recover(Set<String> raised) {
        Recovery recovery = services.coordinator().recovery();
        recovery.scan();
        List<String> problems = recovery.problems();
        problems.forEach(problem -> services.warnings().raise(RECOVERY_WARNING + problem, problem));
        raised.stream()
                .filter(problem -> !problems.contains(problem))
                .forEach(solved -> services.warnings().clear(RECOVERY_WARNING + solved));
        raised.clear();
        raised.addAll(problems);
    }
}
