package dev.cloakroom.protocol;

import java.time.Instant;

/**
 * One version of the central configuration.
 *
 * @param yaml as it was applied, with its references unresolved
 */
public record Configuration(long version, Instant appliedAt, String appliedBy, String yaml) {}
