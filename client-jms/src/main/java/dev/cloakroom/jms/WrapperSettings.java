package dev.cloakroom.jms;

import dev.cloakroom.protocol.NewReference;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values of a {@link ClaimCheckConnectionFactory.Builder}. */
record WrapperSettings(
        String inbox,
        int threshold,
        @Nullable Duration topicRetention,
        Set<String> copiedQueues,
        boolean keepExpired,
        Duration expiryMargin,
        Duration deleteDelay,
        Duration patience) {

    /** Describes the reference for a message, or refuses a message whose payload could never be deleted safely. */
    NewReference describe(Destination destination, int deliveryMode, long timeToLive, long deliveryDelay)
            throws JMSException {
        String name = nameOf(destination);
        // ActiveMQ Classic sends a copy to each destination of a list.
        boolean isShared = !(destination instanceof Queue) || copiedQueues.contains(name) || name.contains(",");
        boolean mayBeDropped = deliveryMode == DeliveryMode.NON_PERSISTENT || destination instanceof TemporaryQueue;
        if (!isShared) {
            boolean expires = timeToLive > 0
                    && !keepExpired
                    && timeToLive < Duration.ofDays(3_650).toMillis();
            return new NewReference(
                    name,
                    expires ? Long.valueOf(deliveryDelay + timeToLive + expiryMargin.toMillis()) : null,
                    false,
                    mayBeDropped,
                    null);
        }
        if (topicRetention == null) {
            throw new JMSException(
                    "A message of more than " + threshold + " bytes cannot be sent to " + name
                            + ", because the number of its receivers is unknown. Set topicRetention to the time for which its payload is kept.");
        }
        return new NewReference(name, deliveryDelay + topicRetention.toMillis(), true, mayBeDropped, null);
    }

    static String nameOf(Destination destination) throws JMSException {
        if (destination instanceof Queue queue) {
            return queue.getQueueName();
        }
        return destination instanceof Topic topic ? topic.getTopicName() : destination.toString();
    }
}
