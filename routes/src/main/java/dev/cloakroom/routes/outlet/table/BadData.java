package dev.cloakroom.routes.outlet.table;

import dev.cloakroom.protocol.Json;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A row that cannot be loaded. Its message names the line, and says what would mend it. */
final class BadData extends Exception {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_QUOTE = 60;

    private final long line;
    private final boolean isSkippable;

    private BadData(long line, String message, boolean isSkippable) {
        super(message, null, false, false);
        this.line = line;
        this.isSkippable = isSkippable;
    }

    /** The row is wrong, and {@code maxBadRows} may pass over it. */
    static BadData inRow(long line, @Nullable String column, String sentence) {
        return new BadData(line, place(line, column) + sentence, true);
    }

    /** The file may not be written as the outlet thinks, so none of its rows can be trusted. */
    static BadData inFile(long line, @Nullable String column, String sentence) {
        return new BadData(line, place(line, column) + sentence, false);
    }

    BadData inEveryRow() {
        return new BadData(line, getMessage() + " No row of the file is good.", false);
    }

    static String quote(String value) {
        return Json.write(StringUtils.abbreviate(value, LONGEST_QUOTE));
    }

    long line() {
        return line;
    }

    boolean isSkippable() {
        return isSkippable;
    }

    private static String place(long line, @Nullable String column) {
        return "Line " + line + (column == null ? "" : ", column " + column) + ": ";
    }
}
