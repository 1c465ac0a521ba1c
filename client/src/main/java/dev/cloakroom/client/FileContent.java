package dev.cloakroom.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** A file, which must stay as it was found. */
final class FileContent extends Content {
    private final Path file;
    private final BasicFileAttributes found;
    private final RandomAccessFile bytes;

    FileContent(Path file, BasicFileAttributes found) throws IOException {
        this.file = file;
        this.found = found;
        // Its error names the cause.
        Files.newInputStream(file).close();
        // A channel would be closed for good by the interrupt that ends a stalled request.
        this.bytes = new RandomAccessFile(file.toFile(), "r");
    }

    @Override
    Optional<byte[]> whole(int most) throws IOException {
        if (found.size() > most) {
            return Optional.empty();
        }
        byte[] all = part(0, found.size(), false).readAllBytes();
        requireUnchanged();
        return Optional.of(all);
    }

    @Override
    Stretch from(long offset) throws IOException {
        requireUnchanged();
        long last = found.size() - 1;
        return offset < last
                ? new Stretch(part(offset, last, true), last - offset, false)
                : new Stretch(part(offset, found.size(), false), found.size() - offset, true);
    }

    @Override
    void readTo(long offset) throws IOException {
        part(seen(), Math.min(offset, found.size()), true).transferTo(OutputStream.nullOutputStream());
    }

    @Override
    boolean endsAt(long offset) {
        return offset == found.size();
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }

    /** Bytes that could finish the upload do not count as seen, so that all before them is compared first. */
    private InputStream part(long start, long end, boolean counts) {
        return new InputStream() {
            private long position = start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                if (position >= end) {
                    return -1;
                }
                int count = readAt(position, into, from, (int) Math.min(length, end - position));
                if (counts) {
                    see(position, into, from, count);
                }
                position += count;
                return count;
            }
        };
    }

    private synchronized int readAt(long offset, byte[] into, int from, int length) throws Hopeless {
        int count;
        try {
            bytes.seek(offset);
            count = bytes.read(into, from, length);
        } catch (IOException e) {
            throw new Hopeless(file + " cannot be read: " + e.getMessage(), e);
        }
        if (count < 0) {
            throw changed("changed its length");
        }
        return count;
    }

    /** One that has been removed can still be read to its end. */
    private void requireUnchanged() throws IOException {
        if (bytes.length() != found.size()) {
            throw changed("changed its length");
        }
        if (Files.exists(file) && !Files.getLastModifiedTime(file).equals(found.lastModifiedTime())) {
            throw changed("was written to");
        }
    }

    private Hopeless changed(String how) {
        return new Hopeless(file + " " + how + " while it was being sent. Send it once it is finished.", null);
    }
}
