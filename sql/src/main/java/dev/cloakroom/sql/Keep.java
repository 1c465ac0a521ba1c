package dev.cloakroom.sql;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a payload is held after its last delivery.
 *
 * @param millis null for ever
 */
public record Keep(@Nullable Long millis) {
    public static final Keep NOT = new Keep(0L);
    public static final Keep FOREVER = new Keep(null);

    public static Keep of(Duration time) {
        return new Keep(time.toMillis());
    }
}
