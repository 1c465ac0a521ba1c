package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.staging.Checksums;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Caches the running checksums of recent resumable uploads. After a cache miss, the draft must be read again to compute
 * its SHA-256.
 */
final class RunningSums {
    private static final int MAX_ENTRIES = 4_096;

    private final Map<UUID, Checksums> byUpload = new LinkedHashMap<>();

    synchronized void keep(UUID upload, Checksums checksums) {
        byUpload.remove(upload);
        byUpload.put(upload, checksums.copy());
        if (byUpload.size() > MAX_ENTRIES) {
            byUpload.remove(byUpload.keySet().iterator().next());
        }
    }

    /** Returns checksums that continue from the upload's offset. */
    synchronized Checksums of(Progress upload, boolean withSha256) {
        Sums received = upload.received();
        Checksums cached = byUpload.get(upload.id());
        if (cached != null && cached.sums().agreeWith(received)) {
            return cached.copy();
        }
        return received.size() == 0 ? new Checksums(withSha256) : Checksums.after(received);
    }
}
