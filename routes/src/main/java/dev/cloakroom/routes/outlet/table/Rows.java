package dev.cloakroom.routes.outlet.table;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** A text, a row at a time. */
interface Rows {
    /** In characters. */
    int LONGEST = 256 * 1024;

    /**
     * Null at the end.
     *
     * @param width how many fields are expected, where the last takes the rest of the line
     */
    @Nullable
    Row next(int width) throws IOException, BadData;

    /** The text starts after {@code linesBefore} lines of its file. */
    static Rows of(Reader text, Dialect.Format format, char delimiter, long linesBefore) throws IOException {
        return format == Dialect.Format.TSV
                ? new TsvRows(text, delimiter, linesBefore)
                : new CsvRows(text, delimiter, linesBefore);
    }
}
