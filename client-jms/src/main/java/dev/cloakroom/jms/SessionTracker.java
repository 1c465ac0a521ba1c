package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows what a session acknowledges, commits and rolls back, and passes each outcome to the references. If an outcome is
 * unknown, it forgets them, so they keep their payloads and stay listed as unfinished.
 */
final class SessionTracker {
    private static final System.Logger LOG = System.getLogger(SessionTracker.class.getName());

    final int mode;
    final @Nullable ClaimCheckXaResource xa;
    final PayloadService payloads;
    private final Session session;
    final ConnectionState connection;
    private final Consumer<SessionTracker> onClosed;

    private volatile boolean isClosing;
    private UnitOfWork work = new UnitOfWork();
    private @Nullable Message lastReceived;

    /** The queue of the latest reference, which is known to exist. */
    private volatile @Nullable Queue lastQueue;

    /** The large message that {@code receive} last returned in an automatic session. */
    private volatile @Nullable Current current;

    /** Counts the calls of {@code recover}, so that a message that a listener has recovered is not acknowledged. */
    private final AtomicInteger recoveries = new AtomicInteger();

    private record Current(Message message, ReceivedReference reference) {}

    SessionTracker(
            Session session,
            int mode,
            @Nullable ClaimCheckXaResource xa,
            PayloadService payloads,
            ConnectionState connection,
            Consumer<SessionTracker> onClosed) {
        this.session = session;
        this.mode = mode;
        this.xa = xa;
        this.payloads = payloads;
        this.connection = connection;
        this.onClosed = onClosed;
    }

    /** Closes a session or a connection, which rolls back whatever these sessions have left open. */
    static void close(List<SessionTracker> trackers, AutoCloseable target) throws Exception {
        for (SessionTracker tracker : trackers) {
            tracker.isClosing = true;
            tracker.finishCurrentQuietly();
        }
        target.close();
        for (SessionTracker tracker : trackers) {
            tracker.takeWork().onRolledBack();
            tracker.onClosed.accept(tracker);
        }
    }

    boolean isAutomatic() {
        return xa == null && (mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE);
    }

    boolean isClosing() {
        return isClosing;
    }

    boolean isStopping() {
        return isClosing || connection.isStopped;
    }

    int recoveries() {
        return recoveries.get();
    }

    /** Returns the work of the current local or XA transaction, or null if there is none. */
    synchronized @Nullable UnitOfWork transaction() {
        if (xa != null) {
            XaBranch branch = xa.current();
            return branch == null ? null : branch.work;
        }
        return mode == Session.SESSION_TRANSACTED ? work : null;
    }

    /** Whether {@code recover} makes the broker deliver a message again. In a provider's own modes it may not. */
    boolean canRecover() {
        return isAutomatic() || (xa == null && mode == Session.CLIENT_ACKNOWLEDGE);
    }

    /**
     * Tracks a message that is about to be passed to the application, and returns what the application gets. Outside a
     * transaction, it is unknown when an XA session acknowledges a message, so its reference stays unfinished.
     *
     * @param transaction the transaction in which the message was taken from the broker. It may have timed out since
     */
    Message track(
            Message message, @Nullable ReceivedReference reference, Destination from, @Nullable UnitOfWork transaction)
            throws JMSException {
        if (reference != null && from instanceof Queue queue) {
            lastQueue = queue;
        }
        if (transaction != null) {
            transaction.hasApplicationWork = true;
        }
        boolean acknowledgesItself = xa == null && !isAutomatic() && mode != Session.SESSION_TRANSACTED;
        if (acknowledgesItself) {
            synchronized (this) {
                lastReceived = message;
                if (reference != null && mode == Session.CLIENT_ACKNOWLEDGE) {
                    work.received.add(reference);
                }
            }
            return MessageHandler.received(message, reference, () -> acknowledge(message, reference));
        }
        if (reference == null) {
            return message;
        }
        if (transaction != null) {
            transaction.received.add(reference);
        }
        return MessageHandler.received(message, reference, () -> {});
    }

    /** Makes the broker deliver a message again that the wrapper has taken and cannot pass on. */
    void redeliver(JMSException cause, @Nullable UnitOfWork transaction, boolean isListener) throws JMSException {
        if (transaction == null) {
            recover();
        } else if (isListener && xa == null) {
            // The listener is not called, so it cannot roll back. If that undoes its earlier work, its next commit must
            // fail.
            rollback();
            requireNonNull(transaction()).rollbackCause =
                    transaction.hasApplicationWork ? cause : transaction.rollbackCause;
        } else {
            transaction.rollbackCause = cause;
        }
    }

    /**
     * Delays the automatic acknowledgement of a large message until its body is read or the session moves on, so that a
     * crash during the download does not lose it. The payload is held until then too, because the message may be sent on.
     */
    synchronized void acknowledgeLater(Message message, ReceivedReference reference) {
        Thread receiver = Thread.currentThread();
        Current delayed = new Current(message, reference);
        current = delayed;
        work.received.add(reference);
        reference.hold(() -> {
            // A session may be used by only one thread.
            if (Thread.currentThread().equals(receiver)) {
                acknowledgeQuietly(delayed);
            }
        });
    }

    /** Acknowledges the message of {@link #acknowledgeLater}, or has it delivered again if reading it has failed. */
    void finishCurrent() throws JMSException {
        if (current == null) {
            return;
        }
        synchronized (this) {
            Current last = current;
            current = null;
            if (last != null) {
                last.reference().endHold();
                if (!work.received.isEmpty()) {
                    acknowledgeUnlessFailed(last.message(), last.reference());
                }
            }
        }
    }

    void finishCurrentQuietly() {
        try {
            finishCurrent();
        } catch (JMSException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A message could not be acknowledged, so the broker will deliver it again",
                    e);
        }
    }

    void acknowledgeUnlessFailed(Message message, @Nullable ReceivedReference reference) throws JMSException {
        if (reference != null && reference.hasFailed()) {
            recover();
            reference.onReturned();
        } else {
            acknowledge(message, reference);
        }
    }

    /** Acknowledges all that the session has received, for {@link JMSContext#acknowledge}. */
    synchronized void acknowledgeAll() throws JMSException {
        if (lastReceived != null) {
            acknowledge(lastReceived, null);
        }
    }

    /**
     * Stops tracking the references of a consumer that is closing. ActiveMQ Classic then delivers its unacknowledged
     * messages again, while Artemis lets a later acknowledgement cover them.
     */
    synchronized void forget(Collection<ReceivedReference> references) {
        if (xa == null && mode == Session.CLIENT_ACKNOWLEDGE) {
            work.received.removeAll(references);
        }
    }

    synchronized boolean isTracking(ReceivedReference reference) {
        return work.received.contains(reference);
    }

    void commit() throws JMSException {
        if (xa != null || mode != Session.SESSION_TRANSACTED) {
            session.commit();
            return;
        }
        UnitOfWork ending = takeWork();
        JMSException cause = ending.rollbackCause;
        if (cause != null) {
            ending.onRolledBack();
            session.rollback();
            throw new TransactionRolledBackException("The transaction was rolled back. " + cause.getMessage());
        }
        // Any exception leaves the outcome unknown. After a failover, even "rolled back" can follow a successful
        // commit.
        session.commit();
        ending.onCommitted();
    }

    void rollback() throws JMSException {
        UnitOfWork ending = xa == null && mode == Session.SESSION_TRANSACTED ? takeWork() : new UnitOfWork();
        try {
            session.rollback();
        } finally {
            ending.onRolledBack();
        }
    }

    void recover() throws JMSException {
        finishCurrent();
        session.recover();
        recoveries.incrementAndGet();
        takeWork().onRolledBack();
    }

    private synchronized void acknowledge(Message message, @Nullable ReceivedReference own) throws JMSException {
        List<ReceivedReference> covered = work.received.isEmpty() ? List.of() : takeWork().received;
        lastReceived = null;
        message.acknowledge();
        if (own != null || !covered.isEmpty()) {
            awaitBroker();
            Stream.concat(covered.stream(), Stream.ofNullable(own))
                    .filter(one -> one.reconnectsAtReceipt == connection.reconnects())
                    .forEach(ReceivedReference::onAcknowledged);
        }
    }

    private synchronized void acknowledgeQuietly(Current delayed) {
        try {
            if (delayed.equals(current) && !work.received.isEmpty()) {
                acknowledge(delayed.message(), delayed.reference());
            }
        } catch (JMSException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A message could not be acknowledged, so the broker will deliver it again",
                    e);
        }
    }

    /**
     * Waits until the broker has processed the session's acknowledgements, which providers send without waiting. JMS has
     * no call for this. Artemis answers the first of these two calls only after them, and ActiveMQ Classic the second.
     */
    private void awaitBroker() throws JMSException {
        if (lastQueue != null) {
            session.createQueue(lastQueue.getQueueName());
        }
        session.createProducer(null).close();
    }

    private synchronized UnitOfWork takeWork() {
        UnitOfWork taken = work;
        work = new UnitOfWork();
        lastReceived = null;
        return taken;
    }
}
