package dev.cloakroom.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * A payload read from a stream, which can be read only once. The latest chunk is buffered so that it can be sent again.
 * Its bytes are added to the checksums only when the node has confirmed them.
 */
final class StreamContent extends ResumableContent {
    private static final int CHUNK_SIZE = 8 << 20;

    private final InputStream stream;
    private byte[] buffer = {};
    private long bytesRead;
    private boolean endOfStream;

    StreamContent(InputStream stream) {
        this.stream = stream;
    }

    @Override
    Optional<byte[]> readAllIfSmall(int maxSize) throws IOException {
        fillBuffer(maxSize + 1);
        return endOfStream ? Optional.of(buffer) : Optional.empty();
    }

    @Override
    ContentChunk chunkAt(long offset) throws IOException {
        if (offset < checksummedLength()) {
            throw new NonRetryableException(
                    "The node has discarded the upload, and a stream cannot be read twice. Send it again.", null);
        }
        if (offset == bytesRead) {
            fillBuffer(CHUNK_SIZE);
        }
        int remaining = (int) (bytesRead - offset);
        return new ContentChunk(
                new ByteArrayInputStream(buffer, buffer.length - remaining, remaining), remaining, remaining == 0);
    }

    @Override
    void checksumUpTo(long offset) throws IOException {
        while (checksummedLength() < offset && !(endOfStream && checksummedLength() == bytesRead)) {
            if (checksummedLength() == bytesRead) {
                fillBuffer(CHUNK_SIZE);
            }
            updateChecksums(checksummedLength(), buffer, buffer.length - (int) (bytesRead - checksummedLength()), (int)
                    (Math.min(offset, bytesRead) - checksummedLength()));
        }
    }

    @Override
    boolean endsAt(long offset) throws IOException {
        return chunkAt(offset).isLast();
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    private void fillBuffer(int size) throws NonRetryableException {
        if (!endOfStream) {
            try {
                buffer = stream.readNBytes(size);
            } catch (IOException e) {
                throw new NonRetryableException(e.getMessage(), e);
            }
            endOfStream = buffer.length < size;
            bytesRead += buffer.length;
        }
    }
}
