package dev.cloakroom.spi.outlet;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A journal event that an outlet adds to the history of the message that it delivers.
 *
 * @param step a word such as {@code renamed}
 * @param code an error code, if the event reports a problem
 */
public record DeliveryEvent(
        String step,
        boolean isWarning,
        String text,
        @Nullable String code,
        Map<String, Long> counts,
        @Nullable Duration duration) {
    /** Refuses null values here, where that fails one attempt, and not in the commit. */
    public DeliveryEvent {
        java.util.Objects.requireNonNull(step);
        java.util.Objects.requireNonNull(text);
        counts = Map.copyOf(counts);
    }

    public DeliveryEvent(String step, boolean isWarning, String text, @Nullable String code, Map<String, Long> counts) {
        this(step, isWarning, text, code, counts, null);
    }

    public static DeliveryEvent info(String step, String text) {
        return new DeliveryEvent(step, false, text, null, Map.of());
    }
}
