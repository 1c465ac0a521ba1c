package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows what a session receives, commits and rolls back, and passes each outcome to the references. If an outcome is
 * unknown, it forgets them, so they keep their payloads and stay listed as unfinished.
 */
final class SessionTracker {
    final int mode;
    final @Nullable ClaimCheckXaResource xa;
    final PayloadService payloads;
    final SessionAcknowledger acknowledgements;
    private final Session session;
    final ConnectionState connection;
    private final Consumer<SessionTracker> onClosed;

    private volatile boolean isClosing;
    private UnitOfWork work = new UnitOfWork();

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
        this.acknowledgements = new SessionAcknowledger(session, connection);
    }

    /** Closes a session or a connection, which rolls back whatever these sessions have left open. */
    static void close(List<SessionTracker> trackers, AutoCloseable target) throws Exception {
        for (SessionTracker tracker : trackers) {
            tracker.isClosing = true;
            tracker.acknowledgements.finishCurrentQuietly();
        }
        target.close();
        for (SessionTracker tracker : trackers) {
            tracker.takeWork().onRolledBack();
            tracker.acknowledgements.returnAll();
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
            acknowledgements.rememberQueue(queue);
        }
        if (transaction != null) {
            transaction.hasApplicationWork = true;
        }
        boolean acknowledgesItself = xa == null && !isAutomatic() && mode != Session.SESSION_TRANSACTED;
        if (acknowledgesItself) {
            acknowledgements.add(message, mode == Session.CLIENT_ACKNOWLEDGE ? reference : null);
            return MessageHandler.received(message, reference, () -> acknowledgements.acknowledge(message, reference));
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
            acknowledgements.recover();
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
     * Stops tracking the references of a consumer that is closing. ActiveMQ Classic then delivers its unacknowledged
     * messages again, while Artemis lets a later acknowledgement cover them.
     */
    void forget(Collection<ReceivedReference> references) {
        if (xa == null && mode == Session.CLIENT_ACKNOWLEDGE) {
            acknowledgements.forget(references);
        }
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

    private synchronized UnitOfWork takeWork() {
        UnitOfWork taken = work;
        work = new UnitOfWork();
        return taken;
    }
}
