package dev.cloakroom.sql.upload;

import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The state of an upload.
 *
 * @param draft the draft that becomes the message. It has the message's id
 * @param source the draft that receives the sender's bytes. It differs from {@code draft} if a map transforms them
 * @param received the size and checksums of the bytes that are durably stored
 * @param expiresAt when the upload expires, or null if it is not waiting for more data
 * @param finished whether the upload is committed, or only waits for its client transaction
 */
public record UploadState(
        PayloadDao.Location draft,
        PayloadDao.Location source,
        UploadMetadata metadata,
        UploadOptions options,
        ContentDigest received,
        @Nullable Instant expiresAt,
        boolean finished) {
    public UUID id() {
        return draft.id();
    }
}
