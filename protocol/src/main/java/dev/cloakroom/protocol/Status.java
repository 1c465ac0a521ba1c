package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the stores hold and what the outlets owe.
 *
 * @param nodes those that are running, or have not yet been missed. The eldest comes first
 * @param warnings a sentence for each problem that needs an operator, such as a folder that does not answer
 */
public record Status(
        Map<String, Holdings> stores,
        Map<String, Backlog> outlets,
        List<Suspended> suspended,
        List<NodeInfo> nodes,
        List<String> warnings) {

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

    /** The unsettled deliveries of one outlet. */
    public record Backlog(
            long pending,
            long suspended,
            boolean paused,
            @Nullable Long oldestPendingSeconds) {}

    /** The deliveries that one cause holds up at one outlet. The outlet is null for messages that none wants. */
    public record Suspended(@Nullable String outlet, String code, long count, long bytes) {}

    /**
     * A node.
     *
     * @param seenAt when it last showed that it is alive, which it does every second
     * @param configuration the version of the central configuration that it has taken up, if any
     */
    public record NodeInfo(
            String name,
            Instant startedAt,
            Instant seenAt,
            @Nullable Long configuration) {}
}
