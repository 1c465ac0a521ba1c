package dev.cloakroom.sql.payload;

import java.util.UUID;

/** A draft that is completely written, and only waits for its commit. */
public record CompletedDraft(PayloadDao.Location draft, UploadMetadata metadata, ContentDigest digest) {
    public UUID id() {
        return draft.id();
    }
}
