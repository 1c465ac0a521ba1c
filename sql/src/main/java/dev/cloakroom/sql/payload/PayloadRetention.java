package dev.cloakroom.sql.payload;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a payload is kept after its last delivery.
 *
 * @param millis the time in milliseconds, or null to keep the payload forever
 */
public record PayloadRetention(@Nullable Long millis) {
    public static final PayloadRetention NONE = new PayloadRetention(0L);
    public static final PayloadRetention FOREVER = new PayloadRetention(null);

    public static PayloadRetention of(Duration time) {
        return new PayloadRetention(time.toMillis());
    }
}
