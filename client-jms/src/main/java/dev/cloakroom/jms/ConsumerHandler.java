package dev.cloakroom.jms;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import java.lang.reflect.Method;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Wraps a consumer. It tells the node of each reference before the message is acknowledged or passed to the application. */
final class ConsumerHandler extends JmsHandler<MessageConsumer> {
    private static final System.Logger LOG = System.getLogger(ConsumerHandler.class.getName());
    private static final long RETRY_DELAY_MILLIS = 1_000;

    private final Destination destination;
    private final SessionTracker session;
    private final List<ReceivedReference> unacknowledged = new CopyOnWriteArrayList<>();
    private volatile @Nullable MessageListener listener;
    private volatile boolean isClosing;

    /** Set while a listener runs. If it closes its consumer, that waits for the acknowledgement, which needs the consumer. */
    private volatile @Nullable Thread automaticListenerThread;

    private volatile boolean closedByListener;

    /** Turns a message into the result of a receive. If it throws, an automatic session delivers the message again. */
    interface Converter {
        Object convert(Message message) throws JMSException;
    }

    ConsumerHandler(MessageConsumer target, Destination destination, SessionTracker session) {
        super(target);
        this.destination = destination;
        this.session = session;
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        switch (method.getName()) {
            case "receive", "receiveNoWait" -> {
                return receive(method, arguments, message -> message);
            }
            case "getMessageListener" -> {
                return target.getMessageListener() == null ? null : listener;
            }
            case "setMessageListener" -> {
                MessageListener given = (MessageListener) arguments[0];
                session.acknowledgements.finishCurrent();
                target.setMessageListener(given == null ? null : message -> onMessage(given, message));
                listener = given;
                return null;
            }
            case "close" -> {
                isClosing = true;
                closedByListener = Thread.currentThread().equals(automaticListenerThread);
                if (!closedByListener) {
                    close();
                }
                return null;
            }
            default -> {
                return forward(method, arguments);
            }
        }
    }

    @Nullable
    Object receive(Method method, @Nullable Object[] arguments, Converter converter) throws Exception {
        session.acknowledgements.finishCurrent();
        requireUnblocked();
        UnitOfWork transaction = session.transaction();
        int reconnects = session.connection.reconnects();
        Message message = (Message) forward(method, arguments);
        if (message == null) {
            return null;
        }
        ReceivedReference reference = receiveReference(message, transaction, false);
        Message passed = track(message, reference, transaction, reconnects);
        if (!session.isAutomatic()) {
            return converter.convert(passed);
        }
        if (reference != null) {
            session.acknowledgements.acknowledgeLater(message, reference);
        }
        Object result;
        try {
            result = converter.convert(passed);
        } catch (JMSException e) {
            if (reference != null) {
                reference.fail();
            }
            session.acknowledgements.recover();
            throw e;
        }
        return reference != null || acknowledgeSmall(message) ? result : null;
    }

    private void close() throws JMSException {
        session.acknowledgements.finishCurrentQuietly();
        target.close();
        session.forget(unacknowledged);
    }

    /** Returns false if another thread has just closed the session, so that the broker will deliver the message again. */
    private boolean acknowledgeSmall(Message message) throws JMSException {
        try {
            message.acknowledge();
            return true;
        } catch (JMSException e) {
            if (isClosing || session.isClosing()) {
                return false;
            }
            throw e;
        }
    }

    private void onMessage(MessageListener application, Message message) {
        try {
            session.acknowledgements.finishCurrent();
            UnitOfWork transaction = session.transaction();
            int reconnects = session.connection.reconnects();
            ReceivedReference reference = receiveReference(message, transaction, true);
            Message passed = track(message, reference, transaction, reconnects);
            if (session.isAutomatic()) {
                automaticListenerThread = Thread.currentThread();
                try {
                    deliverAutomatically(application, message, reference, passed);
                } finally {
                    automaticListenerThread = null;
                    if (closedByListener) {
                        close();
                    }
                }
            } else {
                application.onMessage(passed);
            }
        } catch (JMSException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A message from " + destination + " could not be received, and is left to the broker",
                    e);
        }
    }

    private void deliverAutomatically(
            MessageListener application, Message message, @Nullable ReceivedReference reference, Message passed)
            throws JMSException {
        int recoveries = session.acknowledgements.recoveries();
        boolean hasReturned = false;
        try {
            application.onMessage(passed);
            hasReturned = true;
        } catch (RuntimeException e) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "A listener on " + destination + " failed, so its message will be delivered again",
                    e);
        } finally {
            if (!hasReturned) {
                session.acknowledgements.recover();
            }
        }
        if (session.acknowledgements.recoveries() == recoveries) {
            session.acknowledgements.acknowledgeUnlessFailed(message, reference);
        } else if (reference != null) {
            reference.onReturned();
        }
    }

    private Message track(
            Message message, @Nullable ReceivedReference reference, @Nullable UnitOfWork transaction, int reconnects)
            throws JMSException {
        Message passed = session.track(message, reference, destination, transaction);
        if (reference != null) {
            reference.reconnectsAtReceipt = reconnects;
            unacknowledged.add(reference);
            unacknowledged.removeIf(earlier -> !session.acknowledgements.isTracking(earlier));
        }
        return passed;
    }

    /** Returns null for an ordinary message. For a listener, it retries until the node is back or the consumer stops. */
    private @Nullable ReceivedReference receiveReference(
            Message message, @Nullable UnitOfWork transaction, boolean isListener) throws JMSException {
        UUID id = ReferenceMessages.idIn(message);
        if (id == null) {
            return null;
        }
        boolean waits = isListener || (transaction == null && !session.canRecover());
        for (boolean isFirstTry = true; ; isFirstTry = false) {
            try {
                return session.payloads.receive(id, destination);
            } catch (JMSException e) {
                if (!waits || PayloadService.isUnknownReference(e.getCause()) || !pause()) {
                    session.redeliver(e, transaction, isListener);
                    throw e;
                }
                LOG.log(
                        isFirstTry ? System.Logger.Level.WARNING : System.Logger.Level.DEBUG,
                        "A consumer waits for Cloakroom. {0}",
                        e.getMessage());
            }
        }
    }

    private void requireUnblocked() throws JMSException {
        try {
            session.payloads.requireUnblocked(destination);
        } catch (JMSException e) {
            // An application that receives in a loop must not spin.
            pause();
            throw e;
        }
    }

    /** Sleeps before a retry, and returns false if the consumer must stop instead. */
    private boolean pause() {
        try {
            Thread.sleep(RETRY_DELAY_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        return !isClosing && !session.isStopping();
    }
}
