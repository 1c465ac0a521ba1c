package dev.cloakroom.protocol.backup;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One line of a backup's list of payloads. Its JSON is stored, so a field can only be added.
 *
 * @param size the size of the plaintext, whose checksum is {@code crc32c}
 * @param storedSize the size of the payload's file in the backup
 * @param draft whether it waits for the commit of a prepared transaction
 * @param key the key that encrypts it, or null if it is plain
 * @param parts the encrypted parts after the first
 */
public record BackupPayload(
        UUID id,
        String store,
        long size,
        String crc32c,
        long storedSize,
        boolean draft,
        @Nullable String key,
        List<Part> parts) {
    /** Where a part starts in the plaintext, and in the file. */
    public record Part(long position, long storedPosition) {}
}
