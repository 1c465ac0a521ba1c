package dev.cloakroom.jms;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Acknowledges the messages of a session that has no transaction, and passes each outcome to the references. */
final class SessionAcknowledger {
    private static final System.Logger LOG = System.getLogger(SessionAcknowledger.class.getName());

    private final Session session;
    private final ConnectionState connection;
    private final List<ReceivedReference> unacknowledged = new ArrayList<>();
    private @Nullable Message lastReceived;

    /** The queue of the latest reference, which is known to exist. */
    private volatile @Nullable Queue lastQueue;

    /** The large message that {@code receive} last returned in an automatic session. */
    private volatile @Nullable Current current;

    /** Counts the calls of {@code recover}, so that a message that a listener has recovered is not acknowledged. */
    private final AtomicInteger recoveries = new AtomicInteger();

    private record Current(Message message, ReceivedReference reference) {}

    SessionAcknowledger(Session session, ConnectionState connection) {
        this.session = session;
        this.connection = connection;
    }

    int recoveries() {
        return recoveries.get();
    }

    void rememberQueue(Queue queue) {
        lastQueue = queue;
    }

    /** Tracks a message that the application will acknowledge. The reference is null if a later acknowledgement does not cover it. */
    synchronized void add(Message message, @Nullable ReceivedReference reference) {
        lastReceived = message;
        if (reference != null) {
            unacknowledged.add(reference);
        }
    }

    /** Reports that the broker will deliver the unacknowledged messages again. */
    void returnAll() {
        takeUnacknowledged().forEach(ReceivedReference::onReturned);
    }

    /**
     * Delays the automatic acknowledgement of a large message until its body is read or the session moves on, so that a
     * crash during the download does not lose it. The payload is held until then too, because the message may be sent on.
     */
    synchronized void acknowledgeLater(Message message, ReceivedReference reference) {
        Thread receiver = Thread.currentThread();
        Current delayed = new Current(message, reference);
        current = delayed;
        unacknowledged.add(reference);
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
                if (!unacknowledged.isEmpty()) {
                    acknowledgeUnlessFailed(last.message(), last.reference());
                }
            }
        }
    }

    void finishCurrentQuietly() {
        try {
            finishCurrent();
        } catch (JMSException e) {
            warnUnacknowledged(e);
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

    synchronized void forget(Collection<ReceivedReference> references) {
        unacknowledged.removeAll(references);
    }

    synchronized boolean isTracking(ReceivedReference reference) {
        return unacknowledged.contains(reference);
    }

    void recover() throws JMSException {
        finishCurrent();
        session.recover();
        recoveries.incrementAndGet();
        returnAll();
    }

    synchronized void acknowledge(Message message, @Nullable ReceivedReference own) throws JMSException {
        List<ReceivedReference> covered = takeUnacknowledged();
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
            if (delayed.equals(current) && !unacknowledged.isEmpty()) {
                acknowledge(delayed.message(), delayed.reference());
            }
        } catch (JMSException e) {
            warnUnacknowledged(e);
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

    private synchronized List<ReceivedReference> takeUnacknowledged() {
        List<ReceivedReference> taken = List.copyOf(unacknowledged);
        unacknowledged.clear();
        lastReceived = null;
        return taken;
    }

    private static void warnUnacknowledged(JMSException cause) {
        LOG.log(
                System.Logger.Level.WARNING,
                "A message could not be acknowledged, so the broker will deliver it again",
                cause);
    }
}
