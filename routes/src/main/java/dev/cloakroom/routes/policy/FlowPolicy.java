package dev.cloakroom.routes.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.spi.model.MessageMetadata;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An outlet's limits on when, how fast and in which order it delivers.
 *
 * @param orderBy the {@linkplain SelectorFields field} whose value is a message's key
 * @param backlogAlertAfter how long a delivery may be pending before an alert fires. Time outside the window does not count
 */
public record FlowPolicy(
        @Nullable Rate deliveries,
        @Nullable Rate bytes,
        @Nullable Window window,
        @Nullable String orderBy,
        Duration backlogAlertAfter) {
    public static final FlowPolicy DEFAULT = new FlowPolicy(null, null, null, null, Duration.ofHours(1));

    public boolean hasRate() {
        return deliveries != null || bytes != null;
    }

    /** Returns a hash of the message's key, or null if it has none. */
    public @Nullable UUID orderKeyOf(MessageMetadata message) {
        Object key = orderBy == null ? null : SelectorFields.of(message).get(orderBy);
        return key == null ? null : UUID.nameUUIDFromBytes((orderBy + "=" + key).getBytes(UTF_8));
    }
}
