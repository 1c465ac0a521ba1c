package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Implements {@link JMSProducer}. Its target is an empty message, which stores the headers and properties and converts their types. */
final class ContextProducerHandler extends JmsHandler<Message> {
    /** The options that {@link MessageProducer} has under the same names, with their defaults. */
    private static final Map<String, Object> DEFAULTS = Map.of(
            "DisableMessageID",
            false,
            "DisableMessageTimestamp",
            false,
            "DeliveryMode",
            Message.DEFAULT_DELIVERY_MODE,
            "Priority",
            Message.DEFAULT_PRIORITY,
            "TimeToLive",
            Message.DEFAULT_TIME_TO_LIVE,
            "DeliveryDelay",
            Message.DEFAULT_DELIVERY_DELAY);

    private final ContextHandler context;
    private final Map<String, Object> options = new HashMap<>();
    private final Map<Method, Object> optionSetters = new HashMap<>();

    /** The latest call of each header's setter. */
    private final Map<Method, @Nullable Object[]> headerSetters = new LinkedHashMap<>();

    private @Nullable CompletionListener listener;

    ContextProducerHandler(ContextHandler context, Message storage) {
        super(storage);
        this.context = context;
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        try {
            Object result = dispatch(method, arguments);
            return method.getReturnType() == JMSProducer.class ? proxy : result;
        } catch (JMSException e) {
            throw JmsErrors.unchecked(e);
        }
    }

    private @Nullable Object dispatch(Method method, @Nullable Object[] arguments) throws Exception {
        String name = method.getName();
        String option = name.substring("get".length());
        if (DEFAULTS.containsKey(option)) {
            if (arguments.length > 0) {
                options.put(option, requireNonNull(arguments[0]));
                optionSetters.put(method, requireNonNull(arguments[0]));
            }
            return options.getOrDefault(option, DEFAULTS.get(option));
        }
        switch (name) {
            case "send" -> send((Destination) arguments[0], toMessage(method.getParameterTypes()[1], arguments[1]));
            case "setAsync" -> listener = (CompletionListener) arguments[0];
            case "getAsync" -> {
                return listener;
            }
            case "getPropertyNames" -> {
                return Set.copyOf(ReferenceMessages.propertiesOf(target).keySet());
            }
            case "setProperty" -> target.setObjectProperty((String) arguments[0], arguments[1]);
            default -> {
                if (name.startsWith("setJMS")) {
                    headerSetters.put(method, arguments);
                }
                return callSameMethod(Message.class, target, method, arguments);
            }
        }
        return null;
    }

    private Message toMessage(Class<?> type, @Nullable Object body) throws JMSException {
        Session session = context.session();
        if (type == String.class) {
            return session.createTextMessage((String) body);
        }
        if (type == byte[].class) {
            BytesMessage message = session.createBytesMessage();
            if (body != null) {
                message.writeBytes((byte[]) body);
            }
            return message;
        }
        if (type == Map.class) {
            MapMessage message = session.createMapMessage();
            for (Map.Entry<?, ?> entry : (body == null ? Map.of() : (Map<?, ?>) body).entrySet()) {
                message.setObject((String) entry.getKey(), entry.getValue());
            }
            return message;
        }
        if (type == Serializable.class) {
            return session.createObjectMessage((Serializable) body);
        }
        if (body == null) {
            throw new MessageFormatException("The message is null.");
        }
        return (Message) body;
    }

    private void send(@Nullable Destination destination, Message message) throws Exception {
        for (Map.Entry<Method, @Nullable Object[]> header : headerSetters.entrySet()) {
            callSameMethod(Message.class, message, header.getKey(), header.getValue());
        }
        ReferenceMessages.setProperties(message, ReferenceMessages.propertiesOf(target));
        MessageProducer producer = context.producer();
        try {
            for (Method setter : optionSetters.keySet()) {
                callSameMethod(MessageProducer.class, producer, setter, new Object[] {optionSetters.get(setter)});
            }
            if (listener == null) {
                producer.send(destination, message);
            } else {
                producer.send(destination, message, listener);
            }
        } finally {
            // All of the context's producers share one MessageProducer.
            for (Method setter : optionSetters.keySet()) {
                callSameMethod(MessageProducer.class, producer, setter, new Object[] {
                    DEFAULTS.get(setter.getName().substring("set".length()))
                });
            }
        }
    }
}
