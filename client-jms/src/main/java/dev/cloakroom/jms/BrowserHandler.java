package dev.cloakroom.jms;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.QueueBrowser;
import java.lang.reflect.Method;
import java.util.Enumeration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Wraps a queue browser, so that its messages have their bodies. Browsing never changes a reference. */
final class BrowserHandler extends JmsHandler<QueueBrowser> {
    private final PayloadService payloads;

    BrowserHandler(QueueBrowser target, PayloadService payloads) {
        super(target);
        this.payloads = payloads;
    }

    @Override
    @SuppressWarnings("JdkObsolete") // JMS requires an Enumeration.
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        Object result = forward(method, arguments);
        if (!(result instanceof Enumeration<?> messages)) {
            return result;
        }
        return new Enumeration<Message>() {
            @Override
            public boolean hasMoreElements() {
                return messages.hasMoreElements();
            }

            @Override
            public Message nextElement() {
                return withBody((Message) messages.nextElement());
            }
        };
    }

    private Message withBody(Message message) {
        try {
            UUID id = ReferenceMessages.idIn(message);
            return id == null ? message : MessageHandler.received(message, payloads.browse(id), () -> {});
        } catch (JMSException e) {
            throw JmsErrors.unchecked(e);
        }
    }
}
