package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.staging.Checksums;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/** The checksums of the latest resumable uploads, at their offsets. Without one, a SHA-256 takes a second reading. */
final class RunningSums {
    private static final int MOST = 4_096;

    private final Map<UUID, Checksums> byUpload = new LinkedHashMap<>();

    synchronized void keep(UUID upload, Checksums checksums) {
        byUpload.remove(upload);
        byUpload.put(upload, checksums.copy());
        if (byUpload.size() > MOST) {
            byUpload.remove(byUpload.keySet().iterator().next());
        }
    }

    /** Checksums that go on from the upload's offset. */
    synchronized Checksums of(Progress upload, boolean withSha256) {
        Sums received = upload.received();
        Checksums kept = byUpload.get(upload.id());
        if (kept != null && kept.sums().agreeWith(received)) {
            return kept.copy();
        }
        return received.size() == 0 ? new Checksums(withSha256) : Checksums.after(received);
    }
}
