package dev.cloakroom.sql.delivery;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cloakroom.spi.model.AttemptId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The queue message that starts one delivery attempt, also called the internal placeholder. Its JSON is stored in the
 * broker, so it must not change.
 *
 * @param attemptId the attempt to start
 * @param at when the attempt is scheduled, or null for a first attempt. It must equal the delivery's next attempt time,
 *     so rescheduling an attempt invalidates the message that was scheduled for the old time
 */
public record DispatchMessage(
        String outlet,
        @JsonProperty("turn") AttemptId attemptId,
        @Nullable Instant at) {}
