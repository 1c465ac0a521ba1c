package dev.cloakroom.server;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.sql.Nodes;
import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.Life;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process among the nodes of its catalog: it shows that it is alive, and fences those that no longer do. */
final class Membership implements AutoCloseable {
    static final Duration BEAT = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration SILENCE = Duration.ofSeconds(20);

    /** After a longer gap between two of its beats, a node may have been frozen, or the database away. */
    private static final Duration GAP = SILENCE.dividedBy(4);

    private final Nodes nodes;
    private final Life life;
    private volatile boolean isEldest;
    private volatile long askedAt = System.nanoTime();
    private long heardAt = askedAt;
    private long inTouchSince = askedAt;

    private Membership(Nodes nodes, Life life) {
        this.nodes = nodes;
        this.life = life;
    }

    /** Takes the name, from a predecessor that has ended or fallen silent, but from no node that is alive. */
    static Membership join(Nodes nodes, String name) throws InterruptedException {
        Membership member = new Membership(nodes, Life.ofThisProcess(nodes.catalogId()));
        Set<Instant> signs = new HashSet<>();
        while (!nodes.join(member.life.id(), name)) {
            Optional<Nodes.Bearer> bearer = nodes.bearerOf(name);
            bearer.ifPresent(other -> signs.add(other.seenAt()));
            // A process that has just been killed may have had one beat under way.
            if (signs.size() > 2) {
                throw new ConfigException("A node named " + name
                        + " is running. Give this one another name, with node in its configuration.");
            }
            bearer.filter(other -> !isAlive(other)).ifPresent(other -> nodes.fence(other.life()));
            Thread.sleep(20);
        }
        member.beat();
        return member;
    }

    static boolean isAlive(Nodes.Bearer node) {
        return node.isConnected() && node.silence().compareTo(SILENCE) <= 0;
    }

    /** Nothing that a fenced process began can commit, and others may be settling it. So it ends as a crash would. */
    static synchronized void halt() {
        LOG.error("This node was out of touch, and another has taken its work over. It ends now: start it again");
        Runtime.getRuntime().halt(1);
    }

    Life life() {
        return life;
    }

    /** Of the nodes that are not silent, this one included. */
    int size() {
        return nodes.heardWithin(SILENCE);
    }

    /** One round of the sweeper. Silence tells nothing of the others unless this node could have heard them. */
    void tend() {
        if (beat().compareTo(SILENCE) >= 0) {
            nodes.fenceSilent(SILENCE)
                    .forEach(name -> LOG.warn(
                            "Node {} has been silent for {} s. It is fenced, and its transactions are being settled",
                            name,
                            SILENCE.toSeconds()));
        }
    }

    /** To be called before touching what another node may have taken over. It costs nothing unless a beat is overdue. */
    void confirm() {
        if (System.nanoTime() - askedAt > GAP.toNanos()) {
            try {
                beat();
            } catch (JdbiException e) {
                // Nothing can commit meanwhile.
            }
        }
    }

    /** Work that is done by one node for all: by the eldest, which it stays until it leaves or is fenced. */
    Sweepers.Sweep once(Sweepers.Sweep sweep) {
        return () -> {
            confirm();
            if (isEldest) {
                sweep.run();
            }
        };
    }

    /** Refuses unless the other nodes see the same, under each label that starts with the kind. */
    void agree(String kind, Map<String, String> identities) {
        nodes.agree(life.id(), kind, identities, SILENCE).ifPresent(other -> {
            throw new ConfigException("This node does not see the same " + other.getKey() + " as node "
                    + other.getValue() + ". The nodes of one database must share their broker and all their stores.");
        });
    }

    /** With a transaction still under way it stays on the roll, and is fenced as after a crash. */
    @Override
    public void close() {
        if (Coordinator.isIdle()) {
            nodes.leave(life.id());
        }
    }

    /** Returns for how long it has been in touch. */
    private Duration beat() {
        long start = System.nanoTime();
        try {
            nodes.beat(life.id()).ifPresentOrElse(eldest -> isEldest = eldest, Membership::halt);
            return heard();
        } finally {
            askedAt = start;
        }
    }

    private synchronized Duration heard() {
        long now = System.nanoTime();
        inTouchSince = now - heardAt > GAP.toNanos() ? now : inTouchSince;
        heardAt = now;
        return Duration.ofNanos(now - inTouchSince);
    }
}
