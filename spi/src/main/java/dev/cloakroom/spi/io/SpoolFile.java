package dev.cloakroom.spi.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file that has no name, so that even a crash leaves nothing. Closing it frees its space. Its bytes are encrypted
 * with a key that exists only in memory, so they cannot be recovered from the disk.
 */
public final class SpoolFile extends OutputStream {
    private final FileChannel file;
    private final OutputStream output;
    private final @Nullable SpoolCipher cipher;
    private long size;

    public SpoolFile(Path folder) throws IOException {
        this(folder, new SpoolCipher());
    }

    private SpoolFile(Path folder, @Nullable SpoolCipher cipher) throws IOException {
        this.cipher = cipher;
        file = FileChannel.open(
                folder.resolve(UUID.randomUUID().toString()),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        output = cipher == null ? Channels.newOutputStream(file) : cipher.encrypting(Channels.newOutputStream(file));
    }

    /** Creates a file for a store's own use. A store gets its bytes already encrypted, if they need to be. */
    public static SpoolFile unencrypted(Path folder) throws IOException {
        return new SpoolFile(folder, null);
    }

    public long size() {
        return size;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        output.write(bytes, offset, length);
        size += length;
    }

    /** Reads from an offset to the end. Several streams can be open at once. */
    public InputStream openAt(long offset) {
        return cipher == null ? new Reader(offset) : cipher.decrypting(new Reader(offset), offset);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** Reads the file from its own position. Closing the reader leaves the file open. */
    private final class Reader extends InputStream {
        private long position;

        Reader(long position) {
            this.position = position;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = file.read(ByteBuffer.wrap(into, offset, length), position);
            position += Math.max(count, 0);
            return count;
        }
    }
}
