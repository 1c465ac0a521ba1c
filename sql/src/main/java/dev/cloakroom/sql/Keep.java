package dev.cloakroom.sql;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a payload is kept after its last delivery.
 *
 * @param millis the time in milliseconds, or null to keep the payload forever
 */
public record Keep(@Nullable Long millis) {
    public static final Keep NOT = new Keep(0L);
    public static final Keep FOREVER = new Keep(null);

    public static Keep of(Duration time) {
        return new Keep(time.toMillis());
    }
}
