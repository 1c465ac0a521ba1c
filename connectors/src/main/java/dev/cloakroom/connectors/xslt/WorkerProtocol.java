package dev.cloakroom.connectors.xslt;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The messages between a node and a map worker, over the worker's standard input and output. The worker sends
 * {@link #READY}, and the node sends a {@link MapDefinition}. From then on the node only replies, so neither side can
 * block the other.
 */
final class WorkerProtocol {
    /** The worker has started. */
    static final int READY = 1;

    /** The worker asks for the next block of the document. An empty block is the end. */
    static final int READ = 2;

    /** A block of the result follows. */
    static final int WRITE = 3;

    /** The result is complete. Its content type follows, and then whether the worker can be reused. */
    static final int DONE = 4;

    /**
     * The document is rejected. The name of an error code and the detail follow, and then whether the worker can be
     * reused.
     */
    static final int REJECTED = 5;

    static final int BLOCK_SIZE = 64 * 1024;

    private WorkerProtocol() {}

    static byte[] readBytes(DataInput input) throws IOException {
        byte[] bytes = new byte[input.readInt()];
        input.readFully(bytes);
        return bytes;
    }

    static void writeBytes(DataOutput output, byte[] bytes, int offset, int length) throws IOException {
        output.writeInt(length);
        output.write(bytes, offset, length);
    }
}
