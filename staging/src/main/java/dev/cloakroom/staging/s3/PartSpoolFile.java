package dev.cloakroom.staging.s3;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import software.amazon.awssdk.core.sync.RequestBody;

/** Buffers one part in an unlinked temporary file, because a request must state its length and may be retried. */
final class PartSpoolFile implements Closeable {
    private final FileChannel file;
    private final OutputStream output;
    private long size;

    PartSpoolFile(Path folder) throws IOException {
        file = FileChannel.open(
                folder.resolve(UUID.randomUUID().toString()),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        output = Channels.newOutputStream(file);
    }

    long size() {
        return size;
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        output.write(bytes, offset, length);
        size += length;
    }

    /** Returns the bytes from an offset to the end, as a request body. */
    RequestBody bodyFrom(long offset) {
        return RequestBody.fromContentProvider(() -> new Reader(offset), size - offset, "application/octet-stream");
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
