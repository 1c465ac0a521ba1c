package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Implements {@link JMSConsumer} on a wrapped consumer. */
final class ContextConsumerHandler extends JmsHandler<MessageConsumer> {
    ContextConsumerHandler(MessageConsumer target) {
        super(target);
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        try {
            if (!method.getName().startsWith("receiveBody")) {
                return callSameMethod(MessageConsumer.class, target, method, arguments);
            }
            // Without its first parameter, receiveBody is receive, and receiveBodyNoWait is receiveNoWait.
            Method receive = MessageConsumer.class.getMethod(
                    method.getName().replace("Body", ""),
                    Arrays.copyOfRange(method.getParameterTypes(), 1, arguments.length));
            Class<?> type = (Class<?>) requireNonNull(arguments[0]);
            return ((ConsumerHandler) requireNonNull(of(target)))
                    .receive(
                            receive,
                            Arrays.copyOfRange(arguments, 1, arguments.length),
                            message -> bodyOf(message, type));
        } catch (JMSException e) {
            throw JmsErrors.unchecked(e);
        }
    }

    private static Object bodyOf(Message message, Class<?> type) throws JMSException {
        Object body = message.getBody(type);
        if (body == null) {
            throw new MessageFormatException("The message has no body.");
        }
        return body;
    }
}
