package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.client.Parcel;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a message in three cases: it was received with a staged body, its session must see {@code acknowledge()}, or it is
 * a new {@link BytesMessage}. A provider reveals the size of a new message only after making it read-only, so its writes are counted.
 */
final class MessageHandler extends JmsHandler<Message> {
    /** What {@code acknowledge()} does. */
    interface Acknowledger {
        void acknowledge() throws JMSException;
    }

    private final Acknowledger acknowledger;
    private @Nullable StagedBody staged;
    private @Nullable Attachment attachment;

    /** An upper bound of the body's size. */
    private long maxSize;

    private MessageHandler(Message target, Acknowledger acknowledger, @Nullable StagedBody staged, long maxSize) {
        super(target);
        this.acknowledger = acknowledger;
        this.staged = staged;
        this.maxSize = maxSize;
    }

    static Message created(BytesMessage message) {
        return (Message) new MessageHandler(message, () -> {}, null, 0).newProxy();
    }

    static Message received(Message message, @Nullable ReceivedReference reference, Acknowledger acknowledger) {
        return (Message) new MessageHandler(
                        message, acknowledger, reference == null ? null : new StagedBody(reference), Integer.MAX_VALUE)
                .newProxy();
    }

    static @Nullable StagedBody stagedBodyOf(Message message) {
        return of(message) instanceof MessageHandler handler ? handler.staged : null;
    }

    static Message unwrap(Message message) {
        return of(message) instanceof MessageHandler handler ? handler.target : message;
    }

    /** Returns false if the message cannot take an attachment. */
    boolean attach(Attachment body) {
        boolean isPossible = target instanceof BytesMessage && maxSize == 0 && attachment == null;
        if (isPossible) {
            attachment = body;
        }
        return isPossible;
    }

    /** Returns the body of a message that is not yet staged, or null if it is within the threshold. */
    static @Nullable Parcel largeBodyOf(Message message, int threshold) throws JMSException, IOException {
        if (message instanceof TextMessage textMessage) {
            String text = textMessage.getText();
            return text != null && MessageBodies.isLongerThan(text, threshold)
                    ? Parcel.of(MessageBodies.stream(text))
                    : null;
        }
        if (!(unwrap(message) instanceof BytesMessage bytes)) {
            return null;
        }
        if (of(message) instanceof MessageHandler handler) {
            if (handler.attachment != null) {
                Parcel parcel = handler.attachment.stageOrInline(bytes, threshold);
                if (parcel == null) {
                    handler.attachment = null;
                    handler.maxSize = Math.max(1, threshold);
                }
                return parcel;
            }
            if (handler.maxSize <= threshold) {
                return null;
            }
        }
        bytes.reset();
        return bytes.getBodyLength() > threshold ? Parcel.of(MessageBodies.stream(bytes)) : null;
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        String name = method.getName();
        if (name.equals("acknowledge")) {
            acknowledger.acknowledge();
            return null;
        }
        if (name.equals("clearBody")) {
            clearBody();
            return null;
        }
        if (staged != null) {
            return handleStaged(staged, method, arguments);
        }
        if (attachment != null && name.matches("read.*|write.*|getBody.*|reset")) {
            throw new jakarta.jms.IllegalStateException(
                    "The message has an attached body. It can only be sent, through a wrapped producer.");
        }
        if (name.startsWith("write")) {
            maxSize += maxSizeOf(arguments);
        }
        return forward(method, arguments);
    }

    private @Nullable Object handleStaged(StagedBody body, Method method, @Nullable Object[] arguments)
            throws Exception {
        String name = method.getName();
        Object first = arguments.length == 0 ? null : arguments[0];
        return switch (name) {
            case "getText" -> body.text();
            case "getBodyLength" -> body.size();
            case "getBody" -> {
                if (!isBodyAssignableTo(first)) {
                    throw new MessageFormatException("The body cannot be assigned to " + first + ".");
                }
                yield target instanceof TextMessage ? body.text() : body.bytes();
            }
            case "isBodyAssignableTo" -> isBodyAssignableTo(first);
            case "readBytes" -> {
                byte[] buffer = (byte[]) requireNonNull(first);
                yield body.readBytes(
                        buffer, arguments.length == 1 ? buffer.length : (int) requireNonNull(arguments[1]));
            }
            case "reset" -> {
                body.reset();
                yield null;
            }
            case "getPropertyNames" -> Collections.enumeration(ReferenceMessages.propertyNames(target));
            case "propertyExists" -> ReferenceMessages.PROPERTY.equals(first) ? false : forward(method, arguments);
            default -> {
                if (name.startsWith("write") || name.equals("setText")) {
                    throw new MessageNotWriteableException(
                            "A received message is read-only until clearBody() is called.");
                }
                yield name.startsWith("read") ? body.readValue(method) : forward(method, arguments);
            }
        };
    }

    private boolean isBodyAssignableTo(@Nullable Object type) {
        return type instanceof Class<?> wanted
                && wanted.isAssignableFrom(target instanceof TextMessage ? String.class : byte[].class);
    }

    private void clearBody() throws JMSException {
        target.clearBody();
        if (staged != null) {
            ReferenceMessages.removeReference(target);
            staged.discard();
        }
        staged = null;
        attachment = null;
        maxSize = 0;
    }

    private static long maxSizeOf(@Nullable Object[] arguments) {
        if (arguments.length == 3) {
            return Math.max(0, (int) requireNonNull(arguments[2]));
        }
        if (arguments[0] instanceof byte[] bytes) {
            return bytes.length;
        }
        return arguments[0] instanceof String text ? 3L * text.length() + Long.BYTES : Long.BYTES;
    }
}
