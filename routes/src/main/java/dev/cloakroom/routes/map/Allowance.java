package dev.cloakroom.routes.map;

import java.util.concurrent.Semaphore;

/** How much of one document is in memory. Only one document at a time may hold much, so that a heap of 128 MiB does. */
final class Allowance implements AutoCloseable {
    static final int MOST_BYTES = 4 << 20;
    static final int MOST_NODES = 250_000;

    /** More than the parser reads ahead, so that nothing within the limit is refused. */
    private static final int READ_AHEAD = 64 * 1024;

    private static final int LITTLE = 128 * 1024;
    private static final Semaphore MUCH = new Semaphore(1, true);

    private long bytes;
    private int nodes;

    /** Waits for its turn if it must. False if that is past the limits. */
    boolean take(int moreBytes, int moreNodes) {
        if (bytes <= LITTLE && bytes + moreBytes > LITTLE) {
            MUCH.acquireUninterruptibly();
        }
        bytes += moreBytes;
        nodes += moreNodes;
        return bytes <= MOST_BYTES + READ_AHEAD && nodes <= MOST_NODES;
    }

    /** Gives all back. It can then be used again. */
    @Override
    public void close() {
        if (bytes > LITTLE) {
            MUCH.release();
        }
        bytes = 0;
        nodes = 0;
    }
}
