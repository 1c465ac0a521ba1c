package dev.cloakroom.engine.cluster;

import dev.cloakroom.spi.BackgroundTask;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.xa.NodeInstanceId;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's membership of the cluster. It sends heartbeats, and fences the nodes whose heartbeats have stopped.
 */
public final class ClusterMembership implements AutoCloseable {
    public static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(ClusterMembership.class);
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(20);

    /** A longer gap between two heartbeats means that this node may have been frozen, or the database was down. */
    private static final Duration MAX_HEARTBEAT_GAP = HEARTBEAT_TIMEOUT.dividedBy(4);

    private final NodeDao nodes;
    private final Runnable onFenced;
    private final NodeInstanceId instanceId;
    private volatile boolean isLeader;
    private volatile long lastAttemptAt = System.nanoTime();
    private long lastSuccessAt = lastAttemptAt;
    private long connectedSince = lastAttemptAt;

    private ClusterMembership(NodeDao nodes, NodeInstanceId instanceId, Runnable onFenced) {
        this.onFenced = onFenced;
        this.nodes = nodes;
        this.instanceId = instanceId;
    }

    /**
     * Joins the cluster under the name. Takes the name over from a node instance that has ended or timed out, and fails
     * if a running node has it.
     */
    public static ClusterMembership join(NodeDao nodes, String name, Runnable onFenced) throws InterruptedException {
        ClusterMembership member =
                new ClusterMembership(nodes, NodeInstanceId.ofThisProcess(nodes.catalogId()), onFenced);
        Set<Instant> heartbeats = new HashSet<>();
        while (!nodes.join(member.instanceId.id(), name)) {
            Optional<NodeDao.NodeRow> holder = nodes.findByName(name);
            holder.ifPresent(other -> heartbeats.add(other.seenAt()));
            // A process that was just killed may still have had one heartbeat in flight.
            if (heartbeats.size() > 2) {
                throw new ConfigException(
                        "A node named " + name + " is running. Give this one another name with the setting node.");
            }
            holder.filter(other -> !isAlive(other)).ifPresent(other -> nodes.fence(other.instanceId()));
            Thread.sleep(20);
        }
        member.sendHeartbeat();
        return member;
    }

    static boolean isAlive(NodeDao.NodeRow node) {
        return node.isConnected() && node.sinceHeartbeat().compareTo(HEARTBEAT_TIMEOUT) <= 0;
    }

    /**
     * Ends a fenced process at once, like a crash. Its open transactions can no longer commit, and other nodes may
     * already be recovering them.
     */
    public static synchronized void halt() {
        LOG.error("This node lost contact with the cluster, and another node has taken over its work. It "
                + "exits now. Start it again");
        Runtime.getRuntime().halt(1);
    }

    public NodeInstanceId instanceId() {
        return instanceId;
    }

    /** Returns the number of nodes with a recent heartbeat, including this one. */
    public int size() {
        return nodes.countActiveWithin(HEARTBEAT_TIMEOUT);
    }

    /**
     * Sends a heartbeat, and fences the nodes that have timed out. Runs periodically. It fences only after this node
     * has itself been connected for the whole timeout, because otherwise the others may have been cut off as well.
     */
    public void heartbeatAndFence() {
        if (sendHeartbeat().compareTo(HEARTBEAT_TIMEOUT) >= 0) {
            nodes.fenceSilent(HEARTBEAT_TIMEOUT)
                    .forEach(name -> LOG.warn(
                            "Node {} has sent no heartbeat for {} s. It is fenced, and its work is being recovered",
                            name,
                            HEARTBEAT_TIMEOUT.toSeconds()));
        }
    }

    /**
     * Halts this process if it has been fenced. Call it before touching anything that another node may have taken over.
     * It queries the database only if a heartbeat is overdue.
     */
    public void haltIfFenced() {
        if (System.nanoTime() - lastAttemptAt > MAX_HEARTBEAT_GAP.toNanos()) {
            try {
                sendHeartbeat();
            } catch (JdbiException e) {
                // Safe to ignore: nothing can commit while the database is down.
            }
        }
    }

    /**
     * Wraps a task so that it runs only on the leader. The leader is the oldest node, and stays the leader until it
     * leaves or is fenced.
     */
    public BackgroundTask onLeader(BackgroundTask task) {
        return () -> {
            haltIfFenced();
            if (isLeader) {
                task.run();
            }
        };
    }

    /** Throws unless the other nodes have the same identity for each label that starts with {@code kind}. */
    public void requireSameIdentities(String kind, Map<String, String> identities) {
        nodes.recordIdentities(instanceId.id(), kind, identities, HEARTBEAT_TIMEOUT)
                .ifPresent(other -> {
                    throw new ConfigException(
                            "This node does not see the same " + other.getKey() + " as node " + other.getValue()
                                    + ". The nodes of one database must share their broker and all their stores, and agree on which stores are encrypted.");
                });
    }

    /** Leaves the cluster. If a transaction is still running, the node's row stays, and is fenced as after a crash. */
    @Override
    public void close() {
        if (XaCoordinator.isIdle()) {
            nodes.leave(instanceId.id());
        }
    }

    /** Sends a heartbeat, and returns how long this node has been connected without a gap. */
    private Duration sendHeartbeat() {
        long start = System.nanoTime();
        try {
            nodes.heartbeat(instanceId.id()).ifPresentOrElse(leader -> isLeader = leader, onFenced);
            return recordHeartbeat();
        } finally {
            lastAttemptAt = start;
        }
    }

    private synchronized Duration recordHeartbeat() {
        long now = System.nanoTime();
        connectedSince = now - lastSuccessAt > MAX_HEARTBEAT_GAP.toNanos() ? now : connectedSince;
        lastSuccessAt = now;
        return Duration.ofNanos(now - connectedSince);
    }
}
