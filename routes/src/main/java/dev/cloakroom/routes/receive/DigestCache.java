package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.DigestCalculator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Caches the running checksums of recent resumable uploads. After a cache miss, the draft must be read again to compute
 * its SHA-256.
 */
final class DigestCache {
    private static final int MAX_ENTRIES = 4_096;

    private final Map<UUID, DigestCalculator> byUpload = new LinkedHashMap<>();

    synchronized void put(UUID upload, DigestCalculator checksums) {
        byUpload.remove(upload);
        byUpload.put(upload, checksums.copy());
        if (byUpload.size() > MAX_ENTRIES) {
            byUpload.remove(byUpload.keySet().iterator().next());
        }
    }

    /** Returns checksums that continue from the upload's offset. */
    synchronized DigestCalculator resume(UploadState upload, boolean withSha256) {
        ContentDigest received = upload.received();
        DigestCalculator cached = byUpload.get(upload.id());
        if (cached != null && cached.digest().matches(received)) {
            return cached.copy();
        }
        return received.size() == 0 ? new DigestCalculator(withSha256) : DigestCalculator.resumeFrom(received);
    }
}
