package dev.cloakroom.sql.upload;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The options that a sender gives when it starts an upload.
 *
 * @param token the name of the sender's token, which owns the upload's key, transaction and URL
 * @param key the sender's idempotency key for the upload
 * @param transaction the client transaction that the upload joins
 * @param length the payload's length, if it is known
 * @param sha256 the digest that the payload must have, in hexadecimal
 * @param tus the options of a resumable upload, or null if the upload has no URL
 */
public record UploadOptions(
        @Nullable String token,
        @Nullable String key,
        @Nullable UUID transaction,
        @Nullable Long length,
        @Nullable String sha256,
        @Nullable Tus tus) {
    /** Returns the options for a file that the node fetches itself. */
    public static UploadOptions forSourceFile(@Nullable String key, @Nullable Long length) {
        return new UploadOptions(null, key, null, length, null, null);
    }

    /**
     * The options that only a resumable (tus) upload has.
     *
     * @param metadata the {@code Upload-Metadata} header of the creation request, which a tus server must echo
     * @param concat the {@code Upload-Concat} header, which must also be echoed
     * @param senderVerifies whether the sender compares the stored bytes with its own before it resumes
     * @param repeats the id of the finished upload whose key this upload reuses
     */
    public record Tus(
            @Nullable String metadata,
            @Nullable String concat,
            boolean senderVerifies,
            @Nullable UUID repeats) {}

    /**
     * Returns the options for a repeat of a finished upload, whose bytes are only compared with the original's. The key
     * and the transaction stay with the original.
     */
    public UploadOptions asRepeatOf(UUID original) {
        return new UploadOptions(
                token, null, null, length, sha256, new Tus(tus == null ? null : tus.metadata(), null, false, original));
    }

    /** Returns the id of the finished upload whose key this upload reuses, if any. */
    public @Nullable UUID repeats() {
        return tus == null ? null : tus.repeats();
    }

    public boolean senderVerifies() {
        return tus != null && tus.senderVerifies();
    }

    public UploadOptions withKey(@Nullable String other) {
        return new UploadOptions(token, other, transaction, length, sha256, tus);
    }

    /** Whether this is a partial upload: a part of a later concatenation, which never becomes a message itself. */
    public boolean isPartial() {
        return tus != null && "partial".equals(tus.concat());
    }

    /** Whether this upload is a concatenation of partial uploads. */
    public boolean isConcatenation() {
        return tus != null && tus.concat() != null && !isPartial();
    }
}
