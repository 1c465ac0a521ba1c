package dev.cloakroom.connectors.zip;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StepInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a staged archive at any position. It keeps one block, and continues its stream where it can, because opening a
 * store's stream is slow. Until {@link #endDirectory}, it limits the central directory, which the library keeps in memory.
 */
final class ArchiveChannel implements SeekableByteChannel {
    private static final int BLOCK_SIZE = 256 * 1024;

    /** Leaves room for folders, and for the metadata that macOS adds to each file. */
    private static final int MAX_ENTRIES = 30_000;

    private static final int MAX_DIRECTORY_BYTES = 6 << 20;
    private static final int ENTRY_SIGNATURE = 0x504B0102;

    private final StepInput.RandomAccess archive;
    private final long size;
    private final byte[] block;
    private @Nullable InputStream stream;
    private long blockStart;
    private int blockLength;
    private long position;
    private boolean isInDirectory = true;
    private long directoryBytes;
    private int entries;
    private int lastFourBytes;

    ArchiveChannel(StepInput.RandomAccess archive) throws IOException {
        this.archive = archive;
        this.size = archive.size();
        this.block = new byte[(int) Math.min(BLOCK_SIZE, size)];
    }

    void endDirectory() {
        isInDirectory = false;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        if (position >= size) {
            return -1;
        }
        if (position < blockStart || position >= blockStart + blockLength) {
            load(position - position % BLOCK_SIZE);
        }
        int offset = (int) (position - blockStart);
        int count = Math.min(into.remaining(), blockLength - offset);
        into.put(block, offset, count);
        position += count;
        if (isInDirectory) {
            countDirectory(offset, count);
        }
        return count;
    }

    private void load(long start) throws IOException {
        if (stream == null || start != blockStart + blockLength) {
            stream = archive.openAt(start);
        }
        blockStart = start;
        blockLength = (int) Math.min(BLOCK_SIZE, size - start);
        IOUtils.readFully(stream, block, 0, blockLength);
    }

    private void countDirectory(int offset, int count) {
        directoryBytes += count;
        for (int i = offset; i < offset + count; i++) {
            lastFourBytes = lastFourBytes << Byte.SIZE | Byte.toUnsignedInt(block[i]);
            entries += lastFourBytes == ENTRY_SIGNATURE ? 1 : 0;
        }
        if (entries > MAX_ENTRIES || directoryBytes > MAX_DIRECTORY_BYTES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "The step unzip takes an archive with at most " + MAX_ENTRIES
                            + " entries, including folders, in a directory of " + (MAX_DIRECTORY_BYTES >> 20)
                            + " MiB. Send several smaller archives.");
        }
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public SeekableByteChannel position(long next) throws IOException {
        if (next < 0) {
            throw new IOException("it has a negative offset");
        }
        position = next;
        return this;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int write(ByteBuffer from) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long length) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    /** The node closes the stream. */
    @Override
    public void close() {}
}
