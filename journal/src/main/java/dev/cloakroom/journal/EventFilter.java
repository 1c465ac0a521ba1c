package dev.cloakroom.journal;

import static java.util.Objects.requireNonNullElse;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Selects the events to read.
 *
 * @param topic a pattern in which {@code *} matches any text, or null for all topics
 * @param message a message's id, or null for all events, including those without a message
 * @param onlySteps whether to select only the steps that Cloakroom itself records for messages
 */
public record EventFilter(@Nullable String topic, @Nullable UUID message, boolean onlySteps) {
    public static final EventFilter ALL = new EventFilter(null, null, false);

    /** Returns the topic as a pattern for SQL's {@code LIKE}. */
    String likePattern() {
        return requireNonNullElse(topic, "*").replaceAll("[\\\\%_]", "\\\\$0").replace('*', '%');
    }

    /** A message's history leaves out its audit events, unless a topic is given. They would repeat its steps. */
    boolean includesAudit() {
        return message == null || topic != null;
    }
}
