package dev.cloakroom.protocol.backup;

import java.time.Instant;
import java.util.UUID;

/**
 * The file {@code backup.json}, which describes a finished backup. Its JSON is stored, so a field can only be added.
 *
 * @param format the version of the folder's layout
 * @param catalogSha256 the digest of the catalog's file, in hexadecimal
 * @param bytes the size of all payloads' files
 * @param missingPayloads how many payloads were damaged or missing on the node, and so are not in the backup
 */
public record BackupManifest(
        int format,
        UUID id,
        String installation,
        Instant startedAt,
        String catalogSha256,
        long payloads,
        long bytes,
        long missingPayloads) {
    public static final int FORMAT = 1;
}
