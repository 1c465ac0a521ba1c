package dev.cloakroom.staging.encryption;

import static java.util.Objects.requireNonNull;

import com.google.crypto.tink.subtle.AesGcmHkdfStreaming;
import com.google.crypto.tink.subtle.StreamSegmentDecrypter;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.sql.payload.EncryptionDao;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.commons.io.function.IOFunction;

/**
 * Decrypts a payload from an offset to its end. No byte is returned before its segment has been authenticated. Bytes that were
 * changed, truncated or swapped cause a {@link PayloadException}.
 *
 * <p>It passes the segments to Tink itself, because Tink's stream cannot start at an offset, and Tink's seekable channel needs a
 * size that a store does not report.
 */
public final class DecryptingStream extends InputStream {
    private static final int READ_AHEAD = 128 * 1024;

    private final UUID id;
    private final AesGcmHkdfStreaming cipher;
    private final IOFunction<Long, EncryptionDao.StoredPart> parts;

    /** One segment, and the first byte of the next. That byte shows that this segment is not the last. */
    private final byte[] ciphertext;

    private final ByteBuffer plaintext;
    private InputStream stored;
    private long storedPosition;
    private EncryptionDao.StoredPart part;
    private StreamSegmentDecrypter decrypter;
    private int segment;
    private int carriedBytes;
    private boolean isPartEnded;
    private long bytesToSkip;

    /**
     * Opens the payload.
     *
     * @param opener opens the stored bytes at an offset
     * @param parts returns the part that contains a position of the plaintext
     * @param first the part that contains the offset
     */
    DecryptingStream(
            UUID id,
            PayloadKey key,
            IOFunction<Long, InputStream> opener,
            IOFunction<Long, EncryptionDao.StoredPart> parts,
            EncryptionDao.StoredPart first,
            long offset)
            throws IOException {
        this.id = id;
        this.cipher = key.cipher();
        this.parts = parts;
        this.part = first;
        this.ciphertext = new byte[cipher.getCiphertextSegmentSize() + 1];
        this.plaintext = ByteBuffer.allocate(cipher.getCiphertextSegmentSize()).flip();
        this.storedPosition = first.start().storedPosition();
        this.stored = new BufferedInputStream(opener.apply(storedPosition), READ_AHEAD);
        try {
            this.decrypter = readHeader();
            seek(offset - first.start().position(), opener);
        } catch (IOException | RuntimeException e) {
            stored.close();
            throw e;
        }
    }

    /** Decrypts a whole payload without the catalog. The parts are those after the first. */
    public static InputStream of(
            UUID id,
            KeyFile keys,
            String key,
            List<EncryptionDao.PartStart> laterParts,
            IOFunction<Long, InputStream> opener)
            throws IOException {
        NavigableMap<Long, EncryptionDao.PartStart> starts = new TreeMap<>(Map.of(0L, EncryptionDao.PartStart.FIRST));
        laterParts.forEach(start -> starts.put(start.position(), start));
        IOFunction<Long, EncryptionDao.StoredPart> parts = position -> new EncryptionDao.StoredPart(
                key,
                requireNonNull(starts.floorEntry(position)).getValue(),
                Optional.ofNullable(starts.higherEntry(position))
                        .map(Map.Entry::getValue)
                        .orElse(null));
        return new DecryptingStream(id, keys.find(key).orElseThrow(), opener, parts, parts.apply(0L), 0);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int done = 0;
        while (done < length && (plaintext.hasRemaining() || decryptNext())) {
            int count = Math.min(length - done, plaintext.remaining());
            plaintext.get(into, offset + done, count);
            done += count;
        }
        return done == 0 && length > 0 ? -1 : done;
    }

    @Override
    public void close() throws IOException {
        stored.close();
    }

    /** Moves to the segment that holds the byte before the offset, which exists even if the offset is the part's end. */
    private void seek(long offsetInPart, IOFunction<Long, InputStream> opener) throws IOException {
        // The header takes the place of the first bytes of the first segment.
        int header = cipher.getHeaderLength();
        segment = Math.toIntExact((offsetInPart - 1 + header) / cipher.getPlaintextSegmentSize());
        bytesToSkip = offsetInPart;
        if (segment > 0) {
            bytesToSkip += header - (long) segment * cipher.getPlaintextSegmentSize();
            storedPosition = part.start().storedPosition() + (long) segment * cipher.getCiphertextSegmentSize();
            stored.close();
            stored = new BufferedInputStream(opener.apply(storedPosition), READ_AHEAD);
        }
    }

    private StreamSegmentDecrypter readHeader() throws IOException {
        byte[] header = stored.readNBytes(cipher.getHeaderLength());
        storedPosition += header.length;
        try {
            StreamSegmentDecrypter next = cipher.newStreamSegmentDecrypter();
            next.init(ByteBuffer.wrap(header), PayloadKey.associatedData(id, part.start()));
            return next;
        } catch (GeneralSecurityException e) {
            throw damaged();
        }
    }

    /** Decrypts the next segment. Returns false at the payload's end. */
    private boolean decryptNext() throws IOException {
        if (isPartEnded) {
            if (part.next() == null) {
                return false;
            }
            part = parts.apply(part.next().position());
            decrypter = readHeader();
            segment = 0;
        }
        int size = cipher.getCiphertextSegmentSize() - (segment == 0 ? cipher.getHeaderLength() : 0);
        long leftInPart = part.next() == null ? Long.MAX_VALUE : part.next().storedPosition() - storedPosition;
        int count = stored.readNBytes(ciphertext, carriedBytes, (int) Math.min(size + 1 - carriedBytes, leftInPart));
        storedPosition += count;
        int available = carriedBytes + count;
        boolean isLast = available <= size;
        if (available < cipher.getCiphertextOverhead()) {
            throw damaged();
        }
        try {
            decrypter.decryptSegment(
                    ByteBuffer.wrap(ciphertext, 0, Math.min(available, size)), segment++, isLast, plaintext.clear());
        } catch (GeneralSecurityException e) {
            plaintext.limit(0);
            throw damaged();
        }
        plaintext.flip().position((int) Math.min(bytesToSkip, plaintext.limit()));
        bytesToSkip = 0;
        ciphertext[0] = ciphertext[size];
        carriedBytes = isLast ? 0 : 1;
        isPartEnded = isLast;
        return true;
    }

    private PayloadException damaged() {
        return PayloadException.corrupt(id, "fails its integrity check, so it was changed, truncated or swapped");
    }
}
