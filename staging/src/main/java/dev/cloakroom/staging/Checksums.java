package dev.cloakroom.staging;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The size and checksums of the bytes seen so far. */
public final class Checksums {
    private final CRC32C crc32c = new CRC32C();
    private final @Nullable MessageDigest sha256;
    private long size;

    Checksums(boolean withSha256) {
        try {
            sha256 = withSha256 ? MessageDigest.getInstance("SHA-256") : null;
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }

    /** What a payload was found to be. The checksums are in hexadecimal. */
    public record Result(long size, String crc32c, @Nullable String sha256) {}

    void update(byte[] bytes, int length) {
        size += length;
        crc32c.update(bytes, 0, length);
        if (sha256 != null) {
            sha256.update(bytes, 0, length);
        }
    }

    Result finish() {
        return new Result(
                size, hex(crc32c), sha256 == null ? null : HexFormat.of().formatHex(sha256.digest()));
    }

    static String hex(CRC32C crc32c) {
        return HexFormat.of().toHexDigits((int) crc32c.getValue());
    }
}
