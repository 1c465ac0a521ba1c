package dev.cloakroom.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * A payload read from a stream, which can be read only once. The latest chunk is buffered so that it can be sent again.
 * Its bytes are added to the checksums only when the node has confirmed them.
 */
final class StreamContent extends Content {
    private static final int CHUNK_SIZE = 8 << 20;

    private final InputStream stream;
    private byte[] buffer = {};
    private long bytesRead;
    private boolean endOfStream;

    StreamContent(InputStream stream) {
        this.stream = stream;
    }

    @Override
    Optional<byte[]> whole(int maxSize) throws IOException {
        fillBuffer(maxSize + 1);
        return endOfStream ? Optional.of(buffer) : Optional.empty();
    }

    @Override
    Stretch from(long offset) throws IOException {
        if (offset < seen()) {
            throw new Hopeless(
                    "The node has discarded the upload, and a stream cannot be read twice. Send it again.", null);
        }
        if (offset == bytesRead) {
            fillBuffer(CHUNK_SIZE);
        }
        int remaining = (int) (bytesRead - offset);
        return new Stretch(
                new ByteArrayInputStream(buffer, buffer.length - remaining, remaining), remaining, remaining == 0);
    }

    @Override
    void readTo(long offset) throws IOException {
        while (seen() < offset && !(endOfStream && seen() == bytesRead)) {
            if (seen() == bytesRead) {
                fillBuffer(CHUNK_SIZE);
            }
            see(seen(), buffer, buffer.length - (int) (bytesRead - seen()), (int)
                    (Math.min(offset, bytesRead) - seen()));
        }
    }

    @Override
    boolean endsAt(long offset) throws IOException {
        return from(offset).isLast();
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }

    private void fillBuffer(int size) throws Hopeless {
        if (!endOfStream) {
            try {
                buffer = stream.readNBytes(size);
            } catch (IOException e) {
                throw new Hopeless(e.getMessage(), e);
            }
            endOfStream = buffer.length < size;
            bytesRead += buffer.length;
        }
    }
}
