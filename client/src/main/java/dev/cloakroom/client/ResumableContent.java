package dev.cloakroom.client;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a payload, readable again from the offset at which an upload resumes. It keeps a running CRC32C of the
 * bytes read. A failure to read the source is a {@link NonRetryableException}.
 */
abstract sealed class ResumableContent implements Closeable permits FileContent, StreamContent {
    private final CRC32C crc32c = new CRC32C();
    private @Nullable MessageDigest sha256;
    private long checksummedLength;

    /** The bytes to send in one request. The last chunk finishes the upload. */
    record ContentChunk(InputStream bytes, long size, boolean isLast) {}

    /** Returns the whole payload, or empty if it is larger than {@code maxSize}. */
    abstract Optional<byte[]> readAllIfSmall(int maxSize) throws IOException;

    /**
     * Returns the next chunk to send, which starts at the offset. The last chunk is returned only when the offset has
     * passed all earlier bytes, so that the node's checksum of them can be compared before the upload is finished.
     */
    abstract ContentChunk chunkAt(long offset) throws IOException;

    /** Adds the bytes up to the offset to the checksums. Stops earlier if the payload ends. */
    abstract void checksumUpTo(long offset) throws IOException;

    /** Whether the payload is exactly {@code offset} bytes long. */
    abstract boolean endsAt(long offset) throws IOException;

    /** Returns false if the node's CRC32C shows that its bytes before the offset differ from this payload's. */
    final boolean matchesNodeChecksum(long offset, String nodeCrc32c) throws IOException {
        checksumUpTo(offset);
        synchronized (this) {
            return offset < checksummedLength
                    || (offset == checksummedLength
                            && HexFormat.of()
                                    .toHexDigits((int) crc32c.getValue())
                                    .equals(nodeCrc32c));
        }
    }

    /** Starts computing a SHA-256 in addition to the CRC32C. Does nothing if any bytes are already checksummed. */
    final synchronized void startSha256() {
        try {
            if (checksummedLength == 0) {
                sha256 = MessageDigest.getInstance("SHA-256");
            }
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Reads to the end of the payload, and returns its SHA-256 in hexadecimal. Empty if none is being computed. */
    final Optional<String> finishSha256(long length) throws IOException {
        MessageDigest digest = sha256;
        if (digest == null) {
            return Optional.empty();
        }
        checksumUpTo(length);
        synchronized (this) {
            sha256 = null;
            return Optional.of(HexFormat.of().formatHex(digest.digest()));
        }
    }

    /** The number of bytes, from the start of the payload, that the checksums cover. */
    final synchronized long checksummedLength() {
        return checksummedLength;
    }

    /** Adds bytes at the given payload offset to the checksums, skipping any that they already cover. */
    final synchronized void updateChecksums(long offset, byte[] bytes, int start, int length) {
        if (offset <= checksummedLength && offset + length > checksummedLength) {
            int covered = (int) (checksummedLength - offset);
            crc32c.update(bytes, start + covered, length - covered);
            if (sha256 != null) {
                sha256.update(bytes, start + covered, length - covered);
            }
            checksummedLength = offset + length;
        }
    }
}
