package dev.cloakroom.staging;

import dev.cloakroom.sql.payload.ContentDigest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Calculates the size and checksums of the bytes seen so far. */
public final class DigestCalculator {

    private final CRC32C crc32c = new CRC32C();
    private final @Nullable AsyncSha256 sha256;
    private long size;

    /** Starts from no bytes. */
    public DigestCalculator(boolean withSha256) {
        sha256 = withSha256 ? new AsyncSha256() : null;
    }

    private DigestCalculator(ContentDigest soFar, @Nullable AsyncSha256 sha256) {
        this.sha256 = sha256;
        this.size = soFar.size();
        // A CRC32C has no setter. Running its register backwards finds four bytes that produce the stored value.
        int register = ~HexFormat.fromHexDigits(soFar.crc32c());
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            register = register < 0 ? ((register ^ Crc32cMath.CASTAGNOLI) << 1) | 1 : register << 1;
        }
        crc32c.update(ByteBuffer.allocate(Integer.BYTES)
                .order(java.nio.ByteOrder.LITTLE_ENDIAN)
                .putInt(~register)
                .flip());
    }

    /** Resumes the CRC32C from its stored value. SHA-256 cannot be resumed. */
    public static DigestCalculator resumeFrom(ContentDigest soFar) {
        return new DigestCalculator(soFar, null);
    }

    public DigestCalculator copy() {
        return new DigestCalculator(new ContentDigest(size, hex(crc32c), null), sha256 == null ? null : sha256.copy());
    }

    public void update(byte[] bytes, int offset, int length) {
        size += length;
        crc32c.update(bytes, offset, length);
        if (sha256 != null) {
            sha256.update(bytes, offset, length);
        }
    }

    /** Reads a stream to its end, and returns the size and checksums of all bytes seen. */
    public ContentDigest digestOf(InputStream bytes) throws IOException {
        byte[] block = new byte[64 * 1024];
        for (int count = bytes.read(block); count >= 0; count = bytes.read(block)) {
            update(block, 0, count);
        }
        return digest();
    }

    public long size() {
        return size;
    }

    public ContentDigest digest() {
        return new ContentDigest(size, hex(crc32c), sha256 == null ? null : sha256.hex());
    }

    static String hex(CRC32C crc32c) {
        return HexFormat.of().toHexDigits((int) crc32c.getValue());
    }
}
