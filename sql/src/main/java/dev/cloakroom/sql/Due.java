package dev.cloakroom.sql;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A turn that an outlet is to take. It is the internal placeholder, whose JSON is stored, so its form is fixed.
 *
 * @param at null for a first turn. It must equal the delivery's next attempt, so a turn that was brought forward
 *     outdates the placeholder that is still scheduled for it.
 */
public record Due(String outlet, Turn turn, @Nullable Instant at) {}
