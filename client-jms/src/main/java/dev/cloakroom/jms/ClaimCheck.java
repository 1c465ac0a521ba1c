package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.TextMessage;
import java.io.InputStream;
import java.nio.file.Path;

/** Streams the body of a message through a {@link ClaimCheckConnectionFactory}, so that it is never whole in memory. */
public final class ClaimCheck {
    private ClaimCheck() {}

    /**
     * Makes a file the body of a message. The file is read when the message is sent.
     *
     * @param message an empty {@link BytesMessage}, created by a session or context of the wrapper
     */
    public static void attach(Message message, Path file) throws JMSException {
        attach(message, new Attachment(requireNonNull(file, "file"), null));
    }

    /**
     * Makes a stream the body of a message. Sending the message reads and closes the stream, so it can be sent only once.
     *
     * @param message an empty {@link BytesMessage}, created by a session or context of the wrapper
     */
    public static void attach(Message message, InputStream stream) throws JMSException {
        attach(message, new Attachment(null, requireNonNull(stream, "stream")));
    }

    /**
     * Returns the body of a received {@link BytesMessage} or {@link TextMessage} of any size, from its start. Text is
     * encoded as UTF-8. The caller must close the stream. If the checksum is wrong, it throws before the last bytes.
     */
    public static InputStream open(Message message) throws JMSException {
        StagedBody staged = MessageHandler.stagedBodyOf(message);
        if (staged != null) {
            return staged.open();
        }
        if (message instanceof TextMessage text) {
            return MessageBodies.stream(requireNonNullElse(text.getText(), ""));
        }
        if (message instanceof BytesMessage bytes) {
            return MessageBodies.stream(bytes);
        }
        throw new MessageFormatException("Only a BytesMessage or a TextMessage can be opened as a stream.");
    }

    /**
     * Gives up the body of a received message that you will not read to its end. Its payload is then deleted once the
     * message is acknowledged. Without this call, that waits until the message has been garbage collected.
     */
    public static void discard(Message message) {
        StagedBody staged = MessageHandler.stagedBodyOf(message);
        if (staged != null) {
            staged.discard();
        }
    }

    private static void attach(Message message, Attachment attachment) throws JMSException {
        if (!(JmsHandler.of(message) instanceof MessageHandler handler) || !handler.attach(attachment)) {
            throw new MessageNotWriteableException(
                    "A body can be attached only to an empty BytesMessage that a wrapped session or context has created.");
        }
    }
}
