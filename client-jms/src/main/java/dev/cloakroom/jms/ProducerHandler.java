package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.ReferenceClient;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.ProblemException;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Wraps a producer. It stages a large body before the send, and reports the send's outcome to the node. */
final class ProducerHandler extends JmsHandler<MessageProducer> {
    private final Session session;
    private final SessionTracker tracker;
    private final PayloadService payloads;

    ProducerHandler(MessageProducer target, Session session, SessionTracker tracker) {
        super(target);
        this.session = session;
        this.tracker = tracker;
        this.payloads = tracker.payloads;
    }

    /** A call of {@code send} or {@code publish}: [destination,] message [, deliveryMode, priority, timeToLive] [, listener]. */
    private static final class SendCall {
        final Method method;
        final @Nullable Object[] arguments;
        final int messageIndex;

        SendCall(Method method, @Nullable Object[] arguments) {
            this.method = method;
            this.arguments = arguments;
            this.messageIndex = method.getParameterTypes()[0] == Message.class ? 0 : 1;
        }

        boolean hasOptions() {
            return arguments.length >= messageIndex + 4;
        }

        @Nullable
        CompletionListener listener() {
            return arguments[arguments.length - 1] instanceof CompletionListener listener ? listener : null;
        }

        @Nullable
        Object[] with(Message message, @Nullable CompletionListener listener) {
            @Nullable Object[] changed = arguments.clone();
            changed[messageIndex] = message;
            if (listener != null) {
                changed[changed.length - 1] = listener;
            }
            return changed;
        }
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        if (!method.getName().equals("send") && !method.getName().equals("publish")) {
            return forward(method, arguments);
        }
        SendCall call = new SendCall(method, arguments);
        Destination destination = call.messageIndex == 0 ? target.getDestination() : (Destination) arguments[0];
        if (destination == null || !(arguments[call.messageIndex] instanceof Message message)) {
            // The provider reports the mistake.
            return forward(method, arguments);
        }
        UnitOfWork transaction = tracker.transaction();
        if (transaction != null) {
            transaction.hasApplicationWork = true;
        }
        StagedBody received = MessageHandler.stagedBodyOf(message);
        Parcel body;
        try {
            body = received == null ? MessageHandler.largeBodyOf(message, payloads.settings.threshold()) : null;
        } catch (IOException e) {
            throw JmsErrors.of("The attached body cannot be read", e);
        }
        if (received == null && body == null) {
            CompletionListener listener = call.listener();
            return forward(
                    method,
                    call.with(
                            MessageHandler.unwrap(message),
                            listener == null ? null : new Completion(message, listener, sent -> {}, failure -> {})));
        }
        sendLarge(call, destination, message, received, body);
        return null;
    }

    private void sendLarge(
            SendCall call,
            Destination destination,
            Message message,
            @Nullable StagedBody received,
            @Nullable Parcel body)
            throws Exception {
        int deliveryMode = call.hasOptions()
                ? (int) requireNonNull(call.arguments[call.messageIndex + 1])
                : target.getDeliveryMode();
        long timeToLive = call.hasOptions()
                ? (long) requireNonNull(call.arguments[call.messageIndex + 3])
                : target.getTimeToLive();
        // ActiveMQ Classic starts the time to live of a scheduled message only when it is due.
        boolean isScheduled =
                message.propertyExists("AMQ_SCHEDULED_DELAY") || message.propertyExists("AMQ_SCHEDULED_CRON");
        NewReference details =
                payloads.settings.describe(destination, deliveryMode, isScheduled ? 0 : timeToLive, deliveryDelay());
        SentReference reference =
                new SentReference(payloads, UUID.randomUUID(), received == null ? null : received.received);
        Message small = ReferenceMessages.create(session, message, reference.id());
        XaBranch branch = tracker.xa == null ? null : tracker.xa.current();
        try {
            stage(
                    reference.id(),
                    message,
                    received,
                    body,
                    new NewReference(
                            details.destination(),
                            details.lifetimeMillis(),
                            details.shared(),
                            details.mayBeDropped(),
                            branch == null ? null : branch.openTransaction()));
        } catch (IOException | ProblemException e) {
            reference.cancel();
            if (received != null) {
                received.received.fail();
            }
            throw JmsErrors.of("The message was not sent, because Cloakroom cannot stage its body", e);
        }
        if (tracker.xa == null) {
            send(call, message, small, reference);
            return;
        }
        // A timeout ends the branch on another thread. A send after that would not be part of the transaction.
        synchronized (tracker.xa) {
            if (!Objects.equals(branch, tracker.xa.current())) {
                reference.cancel();
                throw new TransactionRolledBackException("The transaction ended while the body was being staged.");
            }
            send(call, message, small, reference);
        }
    }

    private void stage(
            UUID id, Message message, @Nullable StagedBody received, @Nullable Parcel body, NewReference details)
            throws IOException, JMSException {
        ReferenceClient references = payloads.node.references();
        Parcel parcel = body;
        if (received != null) {
            if (payloads.sharesPayloadsWith(received.received.service) && share(id, received, details)) {
                return;
            }
            parcel = Parcel.of(received.open());
        }
        references.add(
                id,
                payloads.settings.inbox(),
                requireNonNull(parcel)
                        .name(id.toString())
                        .contentType(
                                message instanceof TextMessage
                                        ? "text/plain;charset=utf-8"
                                        : "application/octet-stream"),
                details);
    }

    /** Returns false if the payload has been deleted, and the application still has the body in memory. */
    private boolean share(UUID id, StagedBody received, NewReference details) throws IOException {
        try {
            payloads.node.references().addCopy(id, received.received.reference.id(), details);
            return true;
        } catch (ProblemException e) {
            if ((e.is(ErrorCode.PAYLOAD_GONE) || e.is(ErrorCode.NOT_FOUND)) && received.openCopy() != null) {
                return false;
            }
            throw e;
        }
    }

    private void send(SendCall call, Message message, Message small, SentReference reference) throws Exception {
        UnitOfWork transaction = tracker.transaction();
        if (transaction != null) {
            transaction.sent.add(reference);
        }
        Completion.Action onSent = sent -> {
            if (transaction == null) {
                reference.confirm();
            }
            ReferenceMessages.copyAssignedHeaders(sent, message);
        };
        Consumer<Exception> onFailed = failure -> onSendFailed(reference, transaction, failure);
        CompletionListener listener = call.listener();
        try {
            forward(
                    call.method,
                    call.with(small, listener == null ? null : new Completion(message, listener, onSent, onFailed)));
        } catch (JMSException | RuntimeException e) {
            onFailed.accept(e);
            throw e;
        }
        if (listener == null) {
            onSent.run(small);
        }
    }

    /** Only a refusal proves that the broker does not have the message. A lost connection leaves that unknown. */
    private static void onSendFailed(SentReference reference, @Nullable UnitOfWork transaction, Exception failure) {
        if (failure instanceof InvalidDestinationException
                || failure instanceof JMSSecurityException
                || failure instanceof MessageFormatException
                || failure instanceof UnsupportedOperationException) {
            if (transaction != null) {
                transaction.sent.remove(reference);
            }
            reference.cancel();
        } else if (transaction != null) {
            transaction.rollbackCause = JmsErrors.of("It is unknown whether a large message was sent", failure);
        }
    }

    private long deliveryDelay() throws JMSException {
        try {
            return target.getDeliveryDelay();
        } catch (UnsupportedOperationException e) {
            // ActiveMQ Classic has no delivery delay.
            return 0;
        }
    }

    /** Passes the application's own message to its listener, in place of the one that was sent. */
    private record Completion(
            Message original, CompletionListener listener, Action onSent, Consumer<Exception> onFailed)
            implements CompletionListener {
        interface Action {
            void run(Message sent) throws JMSException;
        }

        @Override
        public void onCompletion(Message sent) {
            try {
                onSent.run(sent);
            } catch (JMSException e) {
                listener.onException(original, e);
                return;
            }
            listener.onCompletion(original);
        }

        @Override
        public void onException(Message sent, Exception failure) {
            onFailed.accept(failure);
            listener.onException(original, failure);
        }
    }
}
