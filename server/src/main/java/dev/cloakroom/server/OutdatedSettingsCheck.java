package dev.cloakroom.server;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.cluster.NodeDao;
import java.time.Duration;
import java.util.Optional;

/**
 * Makes a node refuse new messages while its settings are older than the cluster's. It would otherwise route them to
 * too few outlets, and then delete their payloads. Existing deliveries continue.
 */
final class OutdatedSettingsCheck {
    private static final String WARNING = "outdated settings";

    /** The time that a node normally needs to load a change. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final ConfigHolder settings;
    private final Services services;

    OutdatedSettingsCheck(ConfigHolder settings, Services services) {
        this.settings = settings;
        this.services = services;
    }

    void run() {
        Optional<String> reason = reason();
        settings.setOutdated(reason.isPresent());
        reason.ifPresentOrElse(
                text -> services.warnings().raise(WARNING, "New messages are refused, because " + text),
                () -> services.warnings().clear(WARNING));
    }

    private Optional<String> reason() {
        NodeDao nodes = services.catalog().nodes();
        String instanceId = services.coordinator().nodeInstanceId().id();
        if (settings.get().isCentral()) {
            return nodes.findUnappliedConfiguration(instanceId, GRACE)
                    .map(version -> "version " + version + " of the central configuration is not loaded."
                            + " Fix the cause, which is in the node's log, and send SIGHUP.");
        }
        return nodes.findMissingOutlet(instanceId, GRACE)
                .map(outlet -> "another node has newer settings with the outlet " + outlet
                        + ". Add that outlet here too, and send SIGHUP.");
    }
}
