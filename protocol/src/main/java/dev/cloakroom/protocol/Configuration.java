package dev.cloakroom.protocol;

import java.time.Instant;

/**
 * One version of the central configuration.
 *
 * @param yaml the text that was applied, with its references unresolved
 */
public record Configuration(long version, Instant appliedAt, String appliedBy, String yaml) {}
