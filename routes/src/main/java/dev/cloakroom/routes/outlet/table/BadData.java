package dev.cloakroom.routes.outlet.table;

import org.jspecify.annotations.Nullable;

/**
 * A row or a file that cannot be loaded. The message names the line and the fix. It never quotes a value, because tokens
 * that may not read payloads can read it.
 */
final class BadData extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean isSkippable;

    private BadData(String message, boolean isSkippable) {
        super(message, null, false, false);
        this.isSkippable = isSkippable;
    }

    /** The row is wrong, and {@code maxBadRows} may skip it. */
    static BadData inRow(long line, @Nullable String column, String sentence) {
        return inRow(sentence).at(line, column);
    }

    /** The same, for a caller that leaves the place to {@link #at}. */
    static BadData inRow(String sentence) {
        return new BadData(sentence, true);
    }

    /** The file may not be written as the outlet expects, so none of its rows can be trusted. */
    static BadData inFile(long line, @Nullable String column, String sentence) {
        return inFile(sentence).at(line, column);
    }

    /** The same, where there is no place or the caller leaves it to {@link #at}. */
    static BadData inFile(String sentence) {
        return new BadData(sentence, false);
    }

    BadData at(long line, @Nullable String column) {
        return new BadData(
                "Line " + line + (column == null ? "" : ", column " + column) + ": " + getMessage(), isSkippable);
    }

    BadData inEveryRow() {
        return inFile(getMessage() + " No row of the file is good.");
    }

    boolean isSkippable() {
        return isSkippable;
    }
}
