package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The contents of the stores and the backlogs of the outlets.
 *
 * @param nodes the nodes that are running, or whose failure has not yet been detected. The leader comes first
 * @param warnings one sentence for each problem that needs an operator, such as a folder that does not respond
 * @param alerts the alerts that are firing
 */
public record Status(
        Map<String, Holdings> stores,
        Map<String, Backlog> outlets,
        List<Suspended> suspended,
        List<NodeInfo> nodes,
        List<String> warnings,
        List<Alert> alerts) {

    /** A status without alerts. */
    public Status(
            Map<String, Holdings> stores,
            Map<String, Backlog> outlets,
            List<Suspended> suspended,
            List<NodeInfo> nodes,
            List<String> warnings) {
        this(stores, outlets, suspended, nodes, warnings, List.of());
    }

    /** A status without warnings. */
    public Status(
            Map<String, Holdings> stores,
            Map<String, Backlog> outlets,
            List<Suspended> suspended,
            List<NodeInfo> nodes) {
        this(stores, outlets, suspended, nodes, List.of());
    }

    /** What one store holds. A draft's bytes count once it is committed. */
    public record Holdings(long payloads, long drafts, long bytes) {}

    /**
     * The unsettled deliveries of one outlet.
     *
     * @param waiting how many of the pending deliveries wait, by their {@link WaitReason}
     * @param waitingFor what the whole outlet waits for, if anything
     * @param waitingUntil the earliest end of that wait, if it is known
     */
    public record Backlog(
            long pending,
            long suspended,
            boolean paused,
            @Nullable Long oldestPendingSeconds,
            Map<String, Long> waiting,
            @Nullable WaitReason waitingFor,
            @Nullable Instant waitingUntil) {

        /** A backlog in which nothing waits. */
        public Backlog(long pending, long suspended, boolean paused, @Nullable Long oldestPendingSeconds) {
            this(pending, suspended, paused, oldestPendingSeconds, Map.of(), null, null);
        }
    }

    /**
     * The deliveries that are suspended at one outlet with the same error code. The outlet is null for messages that
     * match no outlet.
     */
    public record Suspended(@Nullable String outlet, String code, long count, long bytes) {}

    /**
     * A node.
     *
     * @param seenAt the time of the node's last heartbeat. It sends one every second
     * @param configuration the version of the central configuration that the node has applied, if any
     */
    public record NodeInfo(
            String name,
            Instant startedAt,
            Instant seenAt,
            @Nullable Long configuration) {}
}
