package dev.cloakroom.sql.payload;

import org.jspecify.annotations.Nullable;

/** The size of some content, and its checksums in hexadecimal. */
public record ContentDigest(
        long size, String crc32c, @Nullable String sha256) {
    public static final ContentDigest EMPTY = new ContentDigest(0, "00000000", null);

    /** Whether both describe the same content. SHA-256 is compared only if both have it. */
    public boolean matches(ContentDigest other) {
        return size == other.size
                && crc32c.equals(other.crc32c)
                && (sha256 == null || other.sha256 == null || sha256.equals(other.sha256));
    }
}
