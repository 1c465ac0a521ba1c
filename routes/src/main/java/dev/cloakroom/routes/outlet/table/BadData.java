package dev.cloakroom.routes.outlet.table;

import org.jspecify.annotations.Nullable;

/**
 * A row or a file that cannot be loaded. The message names the line and the fix. It never quotes a value, because the
 * message is visible to tokens that may not read payloads.
 */
final class BadData extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean isSkippable;

    private BadData(String message, boolean isSkippable) {
        super(message, null, false, false);
        this.isSkippable = isSkippable;
    }

    /** Creates an error for one invalid row, which {@code maxBadRows} may allow to be skipped. */
    static BadData inRow(long line, @Nullable String column, String message) {
        return inRow(message).at(line, column);
    }

    /** Creates an error for one invalid row. The caller adds the position with {@link #at}. */
    static BadData inRow(String message) {
        return new BadData(message, true);
    }

    /**
     * Creates an error for a file whose format may differ from the outlet's settings, so that none of its rows can be
     * trusted.
     */
    static BadData inFile(long line, @Nullable String column, String message) {
        return inFile(message).at(line, column);
    }

    /** Creates an error for the whole file. If it has a position, the caller adds that with {@link #at}. */
    static BadData inFile(String message) {
        return new BadData(message, false);
    }

    BadData at(long line, @Nullable String column) {
        return new BadData(
                "Line " + line + (column == null ? "" : ", column " + column) + ": " + getMessage(), isSkippable);
    }

    BadData inEveryRow() {
        return inFile(getMessage() + " The file has no valid row.");
    }

    boolean isSkippable() {
        return isSkippable;
    }
}
