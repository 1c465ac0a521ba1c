package dev.cloakroom.connectors.xml;

/** Counts how much of one document is in memory, and checks that against the limits. */
public final class XmlMemoryBudget {
    public static final int MAX_BYTES = 4 << 20;
    static final int MAX_NODES = 250_000;

    /** A margin larger than the parser's read-ahead, so that no document within the limit is rejected. */
    private static final int READ_AHEAD = 64 * 1024;

    private long bytes;
    private int nodes;

    /** Returns false if the total is now over a limit. */
    boolean add(int moreBytes, int moreNodes) {
        bytes += moreBytes;
        nodes += moreNodes;
        return bytes <= MAX_BYTES + READ_AHEAD && nodes <= MAX_NODES;
    }

    void reset() {
        bytes = 0;
        nodes = 0;
    }
}
