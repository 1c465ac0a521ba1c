package dev.cloakroom.engine.cluster;

import dev.cloakroom.engine.settings.CurrentRouting;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.sql.cluster.NodeDao;
import java.time.Duration;
import java.util.Optional;

/**
 * Makes a node refuse new messages while its settings are older than the cluster's. It would otherwise route them to
 * too few outlets, and then delete their payloads. Existing deliveries continue.
 */
public final class OutdatedSettingsCheck {
    private static final String WARNING = "outdated settings";

    /** The time that a node normally needs to load a change. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final CurrentRouting routing;
    private final NodeDao nodes;
    private final String instanceId;
    private final boolean isCentral;
    private final Warnings warnings;

    /** {@code isCentral} says whether the routing comes from the catalog, and so has a version to compare. */
    public OutdatedSettingsCheck(
            CurrentRouting routing, NodeDao nodes, String instanceId, boolean isCentral, Warnings warnings) {
        this.routing = routing;
        this.nodes = nodes;
        this.instanceId = instanceId;
        this.isCentral = isCentral;
        this.warnings = warnings;
    }

    public void run() {
        Optional<String> reason = reason();
        routing.setOutdated(reason.isPresent());
        reason.ifPresentOrElse(
                text -> warnings.raise(WARNING, "New messages are refused, because " + text),
                () -> warnings.clear(WARNING));
    }

    private Optional<String> reason() {
        if (isCentral) {
            return nodes.findUnappliedConfiguration(instanceId, GRACE)
                    .map(version -> "version " + version + " of the central configuration is not loaded."
                            + " Fix the cause, which is in the node's log, and send SIGHUP.");
        }
        return nodes.findMissingOutlet(instanceId, GRACE)
                .map(outlet -> "another node has newer settings with the outlet " + outlet
                        + ". Add that outlet here too, and send SIGHUP.");
    }
}
