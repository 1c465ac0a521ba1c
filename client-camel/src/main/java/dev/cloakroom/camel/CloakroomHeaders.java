package dev.cloakroom.camel;

/** The headers of the component. It also uses Camel's {@code CamelFileName}, {@code CamelFileLength} and {@code Content-Type}. */
public final class CloakroomHeaders {
    /** The message's id. The producer sets it after the upload, and the consumer sets it too. */
    public static final String MESSAGE_ID = "CamelCloakroomMessageId";

    /** The delivery's id, which is the same in every attempt. Use it to detect duplicates. */
    public static final String DELIVERY_ID = "CamelCloakroomDeliveryId";

    /** The number of the attempt, from 1. */
    public static final String ATTEMPT = "CamelCloakroomAttempt";

    /** The sender's name. */
    public static final String SENDER = "CamelCloakroomSender";

    /** For the producer: the idempotency key, which makes it safe to send the same exchange again. */
    public static final String KEY = "CamelCloakroomKey";

    /** The start of the name of each header that is a message's property, such as {@code CamelCloakroomProperty.region}. */
    public static final String PROPERTY_PREFIX = "CamelCloakroomProperty.";

    private CloakroomHeaders() {}
}
