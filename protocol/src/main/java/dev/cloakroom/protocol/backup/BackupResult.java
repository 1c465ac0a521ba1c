package dev.cloakroom.protocol.backup;

import java.util.List;

/**
 * What one run of a backup has done.
 *
 * @param copiedPayloads how many payloads were not in the folder yet
 * @param problems why payloads are missing, for the first hundred of them
 */
public record BackupResult(BackupManifest backup, long copiedPayloads, long copiedBytes, List<String> problems) {}
