package dev.cloakroom.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Builds and recognizes the small messages that travel through the broker in place of large ones. */
final class ReferenceMessages {
    /** The property that holds the reference's id. Queued messages contain it, so it must never change. */
    static final String PROPERTY = "cloakroomReference";

    private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private ReferenceMessages() {}

    /** Returns the id of a message's reference, or null for an ordinary message. Nothing else in the message is trusted. */
    static @Nullable UUID idIn(Message message) throws JMSException {
        return (message instanceof TextMessage || message instanceof BytesMessage)
                        && message.getObjectProperty(PROPERTY) instanceof String text
                        && ID.matcher(text).matches()
                ? UUID.fromString(text)
                : null;
    }

    /** Creates a message with the type, headers and properties of the original. Its body is for consumers without the wrapper. */
    static Message create(Session session, Message original, UUID id) throws JMSException {
        String note = "The body of this message is in Cloakroom, as reference " + id
                + ". Receive it through a ClaimCheckConnectionFactory.";
        Message reference =
                original instanceof TextMessage ? session.createTextMessage(note) : session.createBytesMessage();
        if (reference instanceof BytesMessage bytes) {
            bytes.writeBytes(note.getBytes(UTF_8));
        }
        if (original.getJMSCorrelationID() != null) {
            reference.setJMSCorrelationID(original.getJMSCorrelationID());
        } else {
            copyBinaryCorrelationId(original, reference);
        }
        if (original.getJMSReplyTo() != null) {
            reference.setJMSReplyTo(original.getJMSReplyTo());
        }
        if (original.getJMSType() != null) {
            reference.setJMSType(original.getJMSType());
        }
        setProperties(reference, propertiesOf(original));
        reference.setStringProperty(PROPERTY, id.toString());
        return reference;
    }

    /** Sets the headers that a send assigns, as the provider would have done on the original. */
    static void copyAssignedHeaders(Message sent, Message original) throws JMSException {
        original.setJMSMessageID(sent.getJMSMessageID());
        original.setJMSTimestamp(sent.getJMSTimestamp());
        original.setJMSDestination(sent.getJMSDestination());
        original.setJMSDeliveryMode(sent.getJMSDeliveryMode());
        original.setJMSPriority(sent.getJMSPriority());
        original.setJMSExpiration(sent.getJMSExpiration());
        original.setJMSDeliveryTime(sent.getJMSDeliveryTime());
    }

    static void removeReference(Message message) throws JMSException {
        Map<String, Object> others = propertiesOf(message);
        message.clearProperties();
        setProperties(message, others);
    }

    /** Returns the names of a message's properties, except that of the reference. */
    static List<String> propertyNames(Message message) throws JMSException {
        Enumeration<?> names = message.getPropertyNames();
        return Collections.list(names).stream()
                .map(Object::toString)
                .filter(name -> !name.equals(PROPERTY))
                .toList();
    }

    /** Returns the properties that a sender can set. */
    static Map<String, Object> propertiesOf(Message message) throws JMSException {
        Map<String, Object> properties = new LinkedHashMap<>();
        for (String name : propertyNames(message)) {
            if (!name.equals("JMSXDeliveryCount")) {
                properties.put(name, message.getObjectProperty(name));
            }
        }
        return properties;
    }

    static void setProperties(Message message, Map<String, Object> properties) throws JMSException {
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            message.setObjectProperty(property.getKey(), property.getValue());
        }
    }

    private static void copyBinaryCorrelationId(Message from, Message to) throws JMSException {
        try {
            byte[] id = from.getJMSCorrelationIDAsBytes();
            if (id != null) {
                to.setJMSCorrelationIDAsBytes(id);
            }
        } catch (UnsupportedOperationException e) {
            // JMS lets a provider omit binary correlation ids.
        }
    }
}
