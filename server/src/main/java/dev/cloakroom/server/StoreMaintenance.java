package dev.cloakroom.server;

import dev.cloakroom.notifier.Releases;
import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.routes.Services;
import dev.cloakroom.xa.Recovery;
import java.time.Duration;
import java.util.List;

/** Schedules XA recovery and the deletion of payloads as separate tasks, so a resource that hangs blocks no other. */
record StoreMaintenance(Services services, Membership membership, Releases releases) {
    private static final String RECOVERY_WARNING = "recovery";

    void start(Sweepers scheduler) {
        scheduler.everyCritical(Duration.ofSeconds(2), "transactions in doubt", this::recover);
        for (String store : services.staging().stores().keySet()) {
            scheduler.every(Duration.ofMillis(1), "deletion from store " + store, () -> {
                releases.awaitRelease(store, Duration.ofSeconds(1));
                membership.once(() -> releases.deleteReleased(store)).run();
            });
        }
    }

    private void recover() {
        Recovery recovery = services.coordinator().recovery();
        recovery.scan();
        List<String> problems = recovery.problems();
        if (problems.isEmpty()) {
            services.warnings().clear(RECOVERY_WARNING);
        } else {
            services.warnings().raise(RECOVERY_WARNING, String.join(" ", problems));
        }
    }
}
