package dev.cloakroom.notifier.ack;

import dev.cloakroom.routes.jms.InvalidMessageException;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.reader.MessageUtil;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's ACK or NACK that arrived through the broker.
 *
 * @param token the name of the sender's token, as the embedded broker recorded it
 * @param failure null in an ACK
 */
record Reply(
        AttemptId attemptId,
        @Nullable String token,
        @Nullable DeliveryException failure) {
    /** Reads the properties, whose names may be in any case. The body is never read. */
    static Reply parse(Message message) {
        Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        message.getPropertyNames()
                .forEach(name ->
                        properties.put(name.toString(), Objects.toString(message.getObjectProperty(name), null)));
        AttemptId attemptId = AttemptId.parse(String.valueOf(MessageUtil.getJMSCorrelationID(message)))
                .orElseThrow(() -> new InvalidMessageException("A reply needs its placeholder's correlation id"));
        // The token is read by its exact name, so that the sender cannot override it with a property in another case.
        String token = Objects.toString(message.getObjectProperty(ConsumerReplyRoute.TOKEN_PROPERTY), null);
        String outcome = properties.get("outcome");
        if ("ack".equalsIgnoreCase(outcome)) {
            return new Reply(attemptId, token, null);
        }
        if ("nack".equalsIgnoreCase(outcome)) {
            return new Reply(attemptId, token, parseFailure(properties));
        }
        throw new InvalidMessageException("A reply needs the property outcome = ack or nack");
    }

    private static DeliveryException parseFailure(Map<String, String> properties) {
        try {
            return new NackRequest(properties.get("code"), properties.get("category"), properties.get("description"))
                    .toException();
        } catch (IllegalArgumentException e) {
            return DeliveryException.retryable(
                    NackRequest.DEFAULT_CODE, "The consumer's NACK is malformed. " + e.getMessage());
        }
    }
}
