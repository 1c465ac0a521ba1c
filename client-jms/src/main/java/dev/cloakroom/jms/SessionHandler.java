package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wraps a session, so that its producers, consumers and browsers are wrapped, and its tracker sees every outcome. */
final class SessionHandler extends JmsHandler<Session> {
    final SessionTracker tracker;

    SessionHandler(Session target, SessionTracker tracker) {
        super(target);
        this.tracker = tracker;
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        switch (method.getName()) {
            case "commit" -> tracker.commit();
            case "rollback" -> tracker.rollback();
            case "recover" -> tracker.acknowledgements.recover();
            case "close" -> SessionTracker.close(List.of(tracker), target);
            case "setMessageListener" -> {
                // A pool sets null whenever it takes a session back.
                if (arguments[0] != null) {
                    throw new JMSException(
                            "The claim check does not support a session's own listener. Set it on a MessageConsumer.");
                }
            }
            default -> {
                return wrap(method, arguments, forward(method, arguments));
            }
        }
        return null;
    }

    private @Nullable Object wrap(Method method, @Nullable Object[] arguments, @Nullable Object result) {
        if (result instanceof BytesMessage message) {
            return MessageHandler.created(message);
        }
        if (result instanceof MessageProducer producer) {
            return new ProducerHandler(producer, target, tracker).newProxy();
        }
        if (result instanceof MessageConsumer consumer) {
            return new ConsumerHandler(consumer, (Destination) requireNonNull(arguments[0]), tracker).newProxy();
        }
        if (result instanceof QueueBrowser browser) {
            return new BrowserHandler(browser, tracker.payloads).newProxy();
        }
        if (result instanceof Session inner) {
            return new SessionHandler(inner, tracker).newProxy();
        }
        return switch (method.getName()) {
            case "getXAResource" -> tracker.xa;
            case "getAcknowledgeMode" -> tracker.isAutomatic() ? tracker.mode : result;
            default -> result;
        };
    }
}
