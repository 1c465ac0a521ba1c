package dev.cloakroom.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A payload on its way from a node, which gives out its last bytes only after its digest has proved right. */
final class CheckedPayload extends InputStream {
    private final Download body;
    private final @Nullable String sha256;
    private final String crc32c;
    private final MessageDigest digest;
    private final CRC32C checksum = new CRC32C();
    private boolean begun;
    private long remaining;
    private boolean damaged;

    CheckedPayload(Download body, long size, @Nullable String sha256, String crc32c) {
        this.body = body;

        this.remaining = size;
        this.sha256 = sha256;
        this.crc32c = crc32c;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = remaining == 0 && length > 0 ? -1 : readSome(into, offset, (int) Math.min(length, remaining));
        if (count > 0) {
            checksum.update(into, offset, count);
            if (sha256 != null) {
                digest.update(into, offset, count);
            }
            remaining -= count;
            damaged = remaining == 0 && !isRight();
        }
        if (damaged) {
            throw new IOException("The payload that arrived fails its checksum.");
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        body.close();
    }

    /** Reads on to the end if reading has begun, since only the end tells whether the start was right. */
    void verifyWhatWasRead() throws IOException {
        if (begun) {
            transferTo(OutputStream.nullOutputStream());
        }
    }

    private int readSome(byte[] into, int offset, int length) throws IOException {
        begun = true;
        return length == 0 ? 0 : body.read(into, offset, length);
    }

    private boolean isRight() {
        HexFormat hex = HexFormat.of();
        return hex.toHexDigits((int) checksum.getValue()).equals(crc32c)
                && (sha256 == null || hex.formatHex(digest.digest()).equals(sha256));
    }
}
