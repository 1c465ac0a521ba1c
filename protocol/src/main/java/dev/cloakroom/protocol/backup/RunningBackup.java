package dev.cloakroom.protocol.backup;

import java.time.Instant;
import java.util.UUID;

/**
 * A backup that a node has begun.
 *
 * @param installation the id of the node's catalog. A restored copy has another
 */
public record RunningBackup(UUID id, String installation, Instant startedAt) {}
