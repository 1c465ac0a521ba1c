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
 * A payload's bytes, which can be sent again from where a node has lost them. It keeps the CRC32C of all that it has
 * read. Its own failures are {@link Hopeless}.
 */
abstract sealed class Content implements Closeable permits FileContent, StreamContent {
    private final CRC32C crc32c = new CRC32C();
    private @Nullable MessageDigest sha256;
    private long seen;

    /** Some bytes to send in one request. The last stretch finishes the upload. */
    record Stretch(InputStream bytes, long size, boolean isLast) {}

    /** The payload, if it has no more than this many bytes. */
    abstract Optional<byte[]> whole(int most) throws IOException;

    /** The last stretch comes only when all before it has been asked for, so that the node's can be compared first. */
    abstract Stretch from(long offset) throws IOException;

    /** Reads up to an offset, or to the end if that comes first. */
    abstract void readTo(long offset) throws IOException;

    abstract boolean endsAt(long offset) throws IOException;

    /** False if the node's bytes before the offset are known to be others. */
    final boolean agrees(long offset, String theirs) throws IOException {
        readTo(offset);
        synchronized (this) {
            return offset < seen
                    || (offset == seen
                            && HexFormat.of()
                                    .toHexDigits((int) crc32c.getValue())
                                    .equals(theirs));
        }
    }

    /** Takes a SHA-256 as well from now on, provided that nothing has been read yet. */
    final synchronized void startSha256() {
        try {
            if (seen == 0) {
                sha256 = MessageDigest.getInstance("SHA-256");
            }
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends the SHA-256 at the payload's length, and returns it in hexadecimal. Empty if none is being taken. */
    final Optional<String> finishSha256(long length) throws IOException {
        MessageDigest digest = sha256;
        if (digest == null) {
            return Optional.empty();
        }
        readTo(length);
        synchronized (this) {
            sha256 = null;
            return Optional.of(HexFormat.of().formatHex(digest.digest()));
        }
    }

    final synchronized long seen() {
        return seen;
    }

    /** Takes those of some bytes into the checksum that it has not had yet. */
    final synchronized void see(long offset, byte[] bytes, int from, int length) {
        if (offset <= seen && offset + length > seen) {
            int known = (int) (seen - offset);
            crc32c.update(bytes, from + known, length - known);
            if (sha256 != null) {
                sha256.update(bytes, from + known, length - known);
            }
            seen = offset + length;
        }
    }
}
