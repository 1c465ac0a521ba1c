package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads a whole payload. It returns the last block only after it has verified the length and the CRC32C. */
public final class VerifiedStream extends InputStream {
    private static final int BLOCK = 128 * 1024;

    private final InputStream stored;
    private final UUID id;
    private final String expectedCrc32c;
    private final CRC32C crc32c = new CRC32C();
    private long remaining;
    private volatile @Nullable IOException failure;

    public VerifiedStream(InputStream stored, UUID id, long size, String crc32c) throws IOException {
        this.stored = stored;
        this.id = id;
        this.expectedCrc32c = crc32c;
        this.remaining = size;
        if (size == 0) {
            try (stored) {
                verify();
            }
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        IOException earlier = failure;
        if (earlier != null) {
            throw earlier;
        }
        if (length == 0) {
            return 0;
        }
        if (remaining == 0) {
            return -1;
        }
        try {
            int count = stored.read(into, offset, (int) Math.min(length, remaining));
            if (count < 0) {
                throw PayloadException.corrupt(id, "is shorter than it was");
            }
            crc32c.update(into, offset, count);
            remaining -= count;
            if (remaining == 0) {
                verify();
            }
            return count;
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Uses larger blocks than the inherited method, to keep up with a disk. */
    @Override
    public long transferTo(OutputStream out) throws IOException {
        byte[] block = new byte[(int) Math.max(1, Math.min(BLOCK, remaining))];
        long total = 0;
        for (int count = read(block); count >= 0; count = read(block)) {
            out.write(block, 0, count);
            total += count;
        }
        return total;
    }

    @Override
    public void close() throws IOException {
        stored.close();
    }

    private void verify() throws IOException {
        if (stored.read() >= 0) {
            throw PayloadException.corrupt(id, "is longer than it was");
        }
        if (!DigestCalculator.hex(crc32c).equals(expectedCrc32c)) {
            throw PayloadException.corrupt(id, "fails its checksum");
        }
    }
}
