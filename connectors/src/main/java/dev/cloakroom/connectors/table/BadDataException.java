package dev.cloakroom.connectors.table;

import org.jspecify.annotations.Nullable;

/**
 * A row or a file that cannot be loaded. The message names the line and the fix. It never quotes a value, because the
 * message is visible to tokens that may not read payloads.
 */
final class BadDataException extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean isSkippable;

    private BadDataException(String message, boolean isSkippable) {
        super(message, null, false, false);
        this.isSkippable = isSkippable;
    }

    /** Creates an error for one invalid row, which {@code maxBadRows} may allow to be skipped. */
    static BadDataException inRow(long line, @Nullable String column, String message) {
        return inRow(message).at(line, column);
    }

    /** Creates an error for one invalid row. The caller adds the position with {@link #at}. */
    static BadDataException inRow(String message) {
        return new BadDataException(message, true);
    }

    /**
     * Creates an error for a file whose format may differ from the outlet's settings, so that none of its rows can be
     * trusted.
     */
    static BadDataException inFile(long line, @Nullable String column, String message) {
        return inFile(message).at(line, column);
    }

    /** Creates an error for the whole file. If it has a position, the caller adds that with {@link #at}. */
    static BadDataException inFile(String message) {
        return new BadDataException(message, false);
    }

    BadDataException at(long line, @Nullable String column) {
        return new BadDataException(
                "Line " + line + (column == null ? "" : ", column " + column) + ": " + getMessage(), isSkippable);
    }

    BadDataException inEveryRow() {
        return inFile(getMessage() + " The file has no valid row.");
    }

    boolean isSkippable() {
        return isSkippable;
    }
}
