package dev.cloakroom.jms;

import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.UUID;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** The wrapper's part of an XA branch. It has a transaction on the node only if it has large messages. */
final class XaBranch {
    final UnitOfWork work = new UnitOfWork();
    private final PayloadService payloads;
    private final String name;
    private final Duration idleTimeout;
    private volatile @Nullable UUID transaction;

    /** Set before the broker is asked to prepare. From then on, the branch can outlive this process. */
    volatile boolean mayBePrepared;

    XaBranch(PayloadService payloads, String name, Duration idleTimeout) {
        this.payloads = payloads;
        this.name = name;
        this.idleTimeout = idleTimeout;
    }

    /** Returns the name of a branch's transaction on the node. The node stores it, so the format must not change. */
    static String nameOf(Xid xid) {
        HexFormat hex = HexFormat.of();
        return "jms:" + hex.toHexDigits(xid.getFormatId()) + ":" + hex.formatHex(xid.getGlobalTransactionId()) + ":"
                + hex.formatHex(xid.getBranchQualifier());
    }

    @Nullable
    UUID transaction() {
        return transaction;
    }

    synchronized UUID openTransaction() throws IOException {
        UUID id = transaction == null ? payloads.node.begin(name, idleTimeout).id() : transaction;
        transaction = id;
        return id;
    }

    /** Adds the release of each body that has been read, or that this branch sends on, to the node's transaction. */
    void addReleases() throws IOException {
        for (ReceivedReference received : work.received) {
            if (received.canBeReleased(work.sent.stream().anyMatch(sent -> received.equals(sent.source())))) {
                received.releaseIn(openTransaction());
            }
        }
    }

    /** The node's commit has confirmed the sends, so only the other references need to be told. */
    void onCommitted() {
        work.sent.forEach(SentReference::finishSource);
        work.received.forEach(ReceivedReference::onAcknowledged);
    }
}
