package dev.cloakroom.connectors.table;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Reads delimited text one row at a time. */
interface RowReader {
    /** The maximum length of a row, in characters. */
    int MAX_ROW_LENGTH = 256 * 1024;

    /**
     * Returns the next row, or null at the end of the text.
     *
     * @param width the expected number of fields; in TSV, the last field takes the rest of the line
     */
    @Nullable
    Row next(int width) throws IOException, BadDataException;

    /** Creates a reader for text that starts after the first {@code linesBefore} lines of its file. */
    static RowReader of(Reader text, CsvDialect.Format format, char delimiter, long linesBefore) throws IOException {
        return format == CsvDialect.Format.TSV
                ? new TsvRowReader(text, delimiter, linesBefore)
                : new CsvRowReader(text, delimiter, linesBefore);
    }
}
