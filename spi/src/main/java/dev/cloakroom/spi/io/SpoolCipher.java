package dev.cloakroom.spi.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts one {@link SpoolFile} with a random key. AES in counter mode keeps each byte at its offset. */
final class SpoolCipher {
    private static final int BLOCK_SIZE = 16;

    /** The JVM uses the processor's AES instructions only after many calls, so each call gets a small piece. */
    private static final int PIECE_SIZE = 4 * 1024;

    private static final int BUFFER_SIZE = 64 * 1024;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretKey key;

    SpoolCipher() {
        byte[] secret = new byte[32];
        RANDOM.nextBytes(secret);
        key = new SecretKeySpec(secret, "AES");
    }

    /** Must be called only once, because a counter must not encrypt two different blocks. */
    OutputStream encrypting(OutputStream file) {
        Cipher cipher = at(0);
        byte[] buffer = new byte[BUFFER_SIZE];
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; done += BUFFER_SIZE) {
                    int count = Math.min(BUFFER_SIZE, length - done);
                    apply(cipher, bytes, offset + done, count, buffer, 0);
                    file.write(buffer, 0, count);
                }
            }
        };
    }

    /** Decrypts a stream that starts at this offset of the file. */
    InputStream decrypting(InputStream file, long start) {
        Cipher cipher = at(start);
        byte[] buffer = new byte[BUFFER_SIZE];
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = file.read(buffer, 0, Math.min(length, BUFFER_SIZE));
                apply(cipher, buffer, 0, count, into, offset);
                return count;
            }
        };
    }

    private Cipher at(long offset) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            byte[] counter = ByteBuffer.allocate(BLOCK_SIZE)
                    .putLong(Long.BYTES, offset / BLOCK_SIZE)
                    .array();
            cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
            cipher.update(new byte[(int) (offset % BLOCK_SIZE)]);
            return cipher;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("The JVM has no AES in counter mode", e);
        }
    }

    private static void apply(Cipher cipher, byte[] from, int fromOffset, int length, byte[] to, int toOffset) {
        try {
            for (int done = 0; done < length; done += PIECE_SIZE) {
                cipher.update(from, fromOffset + done, Math.min(PIECE_SIZE, length - done), to, toOffset + done);
            }
        } catch (GeneralSecurityException e) {
            throw new IndexOutOfBoundsException(e.getMessage());
        }
    }
}
