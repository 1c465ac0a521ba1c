package dev.cloakroom.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** A payload read from a file. The file must not change during the upload. */
final class FileContent extends ResumableContent {
    private final Path file;
    private final BasicFileAttributes attributes;
    private final RandomAccessFile openFile;

    FileContent(Path file, BasicFileAttributes attributes) throws IOException {
        this.file = file;
        this.attributes = attributes;
        // Open the file with NIO first, because its exceptions identify the cause.
        Files.newInputStream(file).close();
        // Not a FileChannel: the interrupt that aborts a stalled request would close a channel permanently.
        this.openFile = new RandomAccessFile(file.toFile(), "r");
    }

    @Override
    Optional<byte[]> readAllIfSmall(int maxSize) throws IOException {
        if (attributes.size() > maxSize) {
            return Optional.empty();
        }
        byte[] all = range(0, attributes.size(), false).readAllBytes();
        requireUnchanged();
        return Optional.of(all);
    }

    @Override
    ContentChunk chunkAt(long offset) throws IOException {
        requireUnchanged();
        long last = attributes.size() - 1;
        return offset < last
                ? new ContentChunk(range(offset, last, true), last - offset, false)
                : new ContentChunk(range(offset, attributes.size(), false), attributes.size() - offset, true);
    }

    @Override
    void checksumUpTo(long offset) throws IOException {
        range(checksummedLength(), Math.min(offset, attributes.size()), true)
                .transferTo(OutputStream.nullOutputStream());
    }

    @Override
    boolean endsAt(long offset) {
        return offset == attributes.size();
    }

    @Override
    public void close() throws IOException {
        openFile.close();
    }

    /**
     * Returns a stream of a byte range. Pass false for {@code isChecksummed} if the range can finish the upload, so
     * that the checksum of all earlier bytes can still be compared with the node's.
     */
    private InputStream range(long start, long end, boolean isChecksummed) {
        return new InputStream() {
            private long position = start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] buffer, int bufferOffset, int length) throws IOException {
                if (position >= end) {
                    return -1;
                }
                int count = readAt(position, buffer, bufferOffset, (int) Math.min(length, end - position));
                if (isChecksummed) {
                    updateChecksums(position, buffer, bufferOffset, count);
                }
                position += count;
                return count;
            }
        };
    }

    private synchronized int readAt(long offset, byte[] buffer, int bufferOffset, int length)
            throws NonRetryableException {
        int count;
        try {
            openFile.seek(offset);
            count = openFile.read(buffer, bufferOffset, length);
        } catch (IOException e) {
            throw new NonRetryableException(file + " cannot be read: " + e.getMessage(), e);
        }
        if (count < 0) {
            throw changed("changed its length");
        }
        return count;
    }

    /** Throws if the file has changed. A deleted file is accepted, because the open handle can still read all of it. */
    private void requireUnchanged() throws IOException {
        if (openFile.length() != attributes.size()) {
            throw changed("changed its length");
        }
        if (Files.exists(file) && !Files.getLastModifiedTime(file).equals(attributes.lastModifiedTime())) {
            throw changed("was written to");
        }
    }

    private NonRetryableException changed(String how) {
        return new NonRetryableException(
                file + " " + how + " while it was being sent. Send it again when it is complete.", null);
    }
}
