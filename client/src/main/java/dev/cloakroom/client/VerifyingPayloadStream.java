package dev.cloakroom.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A payload download that verifies the checksums before it returns the last bytes. */
final class VerifyingPayloadStream extends InputStream {
    private final ResumableDownload body;
    private final @Nullable String sha256;
    private final String crc32c;
    private final MessageDigest digest;
    private final CRC32C checksum = new CRC32C();
    private boolean started;
    private long remaining;
    private boolean corrupt;

    VerifyingPayloadStream(ResumableDownload body, long size, @Nullable String sha256, String crc32c) {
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
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = remaining == 0 && length > 0 ? -1 : readSome(buffer, offset, (int) Math.min(length, remaining));
        if (count > 0) {
            checksum.update(buffer, offset, count);
            if (sha256 != null) {
                digest.update(buffer, offset, count);
            }
            remaining -= count;
            corrupt = remaining == 0 && !checksumsMatch();
        }
        if (corrupt) {
            throw new IOException("The downloaded payload does not match its checksum.");
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        body.close();
    }

    /** Closes the connection. A later read connects again. */
    void disconnect() throws IOException {
        body.disconnect();
    }

    boolean isVerified() {
        return remaining == 0 && !corrupt;
    }

    /** If reading has started, reads the rest of the payload. The checksums can be verified only at the end. */
    void verifyWhatWasRead() throws IOException {
        if (started) {
            transferTo(OutputStream.nullOutputStream());
        }
    }

    private int readSome(byte[] buffer, int offset, int length) throws IOException {
        started = true;
        return length == 0 ? 0 : body.read(buffer, offset, length);
    }

    private boolean checksumsMatch() {
        HexFormat hex = HexFormat.of();
        return hex.toHexDigits((int) checksum.getValue()).equals(crc32c)
                && (sha256 == null || hex.formatHex(digest.digest()).equals(sha256));
    }
}
