package dev.cloakroom.journal;

import static java.util.Objects.requireNonNullElse;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Which events to read.
 *
 * @param topic a pattern in which {@code *} stands for any text, or null for all
 * @param message null for events of any, or none
 * @param onlySteps whether to leave out all but Cloakroom's own steps of messages
 */
public record Filter(@Nullable String topic, @Nullable UUID message, boolean onlySteps) {
    public static final Filter ALL = new Filter(null, null, false);

    /** The pattern as SQL's {@code LIKE} takes it. */
    String like() {
        return requireNonNullElse(topic, "*").replaceAll("[\\\\%_]", "\\\\$0").replace('*', '%');
    }
}
