package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Reference;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One receipt of a reference. It releases the reference when the message is acknowledged, the body has been read or given
 * up, and the session is no longer holding it. It must not refer to the message, whose garbage collection gives up the body.
 */
final class ReceivedReference {
    final PayloadService service;
    final Reference reference;

    /** The value of {@link ConnectionState#reconnects} before the broker delivered the message. */
    volatile int reconnectsAtReceipt;

    /** Null if this receiver never releases the reference. */
    private @Nullable UUID receipt;

    private Outcome outcome = Outcome.UNKNOWN;
    private boolean isFinished;
    private boolean isHeld;
    private boolean isReleased;
    private boolean hasFailed;
    private volatile Runnable onFinished = () -> {};

    private enum Outcome {
        UNKNOWN,
        ACKNOWLEDGED,
        RETURNED
    }

    ReceivedReference(PayloadService service, Reference reference, @Nullable UUID receipt) {
        this.service = service;
        this.reference = reference;
        this.receipt = receipt;
    }

    /** Opens the payload. A reference that was just released is taken again, so that it cannot end during the download. */
    synchronized InputStream open() throws IOException {
        if (isReleased && outcome == Outcome.ACKNOWLEDGED) {
            UUID next = UUID.randomUUID();
            service.node.references().receive(reference.id(), next);
            receipt = next;
            isReleased = false;
        }
        isFinished = false;
        return service.node.references().payload(reference);
    }

    /** Keeps the payload until {@link #endHold}, and runs {@code action} when the body has been read or given up. */
    synchronized void hold(Runnable action) {
        isHeld = true;
        onFinished = action;
    }

    synchronized void endHold() {
        isHeld = false;
        onFinished = () -> {};
        releaseIfDone();
    }

    /**
     * Records that the body has been read, sent on or given up.
     *
     * @param endsHold whether the application can no longer need the payload, for example because it has the body in memory
     */
    void finish(boolean endsHold) {
        synchronized (this) {
            isFinished = true;
            hasFailed = false;
            isHeld &= !endsHold;
            releaseIfDone();
        }
        onFinished.run();
    }

    /** Gives up the body of a message that nobody can use any more. If reading it failed, the payload is kept. */
    synchronized void onGarbageCollected() {
        isFinished |= !hasFailed;
        isHeld = false;
        releaseIfDone();
    }

    synchronized void fail() {
        hasFailed = reference.staged();
    }

    /** Whether the latest read failed, although the payload was there at the receipt. */
    synchronized boolean hasFailed() {
        return hasFailed;
    }

    synchronized void onAcknowledged() {
        if (outcome == Outcome.UNKNOWN) {
            outcome = Outcome.ACKNOWLEDGED;
            releaseIfDone();
        }
    }

    synchronized void onReturned() {
        UUID current = receipt;
        if (outcome == Outcome.UNKNOWN) {
            outcome = Outcome.RETURNED;
            if (current != null) {
                service.followUps.run(node -> node.references().giveBack(reference.id(), current));
            }
        }
    }

    /** Whether {@link #releaseIn} has anything to do. */
    synchronized boolean canBeReleased(boolean isSentOn) {
        return receipt != null && (isFinished || isSentOn);
    }

    /** Makes the release part of a transaction on the node, so that recovery completes it after a crash. */
    synchronized void releaseIn(UUID transaction) throws IOException {
        service.node
                .references()
                .release(reference.id(), requireNonNull(receipt), service.settings.deleteDelay(), transaction);
        isReleased = true;
    }

    private void releaseIfDone() {
        UUID current = receipt;
        if (current != null && outcome == Outcome.ACKNOWLEDGED && isFinished && !isHeld && !isReleased) {
            isReleased = true;
            service.followUps.run(
                    node -> node.references().release(reference.id(), current, service.settings.deleteDelay(), null));
        }
    }
}
