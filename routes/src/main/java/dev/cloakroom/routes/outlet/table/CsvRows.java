package dev.cloakroom.routes.outlet.table;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.ProxyReader;
import org.jspecify.annotations.Nullable;

/** The rows of RFC 4180, with any line ending. */
final class CsvRows implements Rows {
    /** More than the parser reads beyond a row. */
    private static final int READ_AHEAD = 32 * 1024;

    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long readForRow;

    CsvRows(Reader text, char delimiter) throws IOException {
        parser = CSVFormat.RFC4180.builder().setDelimiter(delimiter).get().parse(new ProxyReader(text) {
            @Override
            protected void afterRead(int count) throws CSVException {
                readForRow += count;
                if (readForRow > LONGEST + READ_AHEAD) {
                    throw new CSVException("The row is too long");
                }
            }
        });
        records = parser.iterator();
    }

    @Override
    public @Nullable Row next(int width) throws IOException, BadData {
        long line = parser.getCurrentLineNumber() + 1;
        readForRow = 0;
        try {
            return records.hasNext()
                    ? new Row(line, Arrays.asList(records.next().values()))
                    : null;
        } catch (UncheckedIOException e) {
            if (!(e.getCause() instanceof CSVException)) {
                throw requireNonNull(e.getCause());
            }
            throw BadData.inFile(
                    line,
                    null,
                    readForRow > LONGEST + READ_AHEAD
                            ? "its row has more than " + LONGEST
                                    + " characters, the most that one can have. Is a quote left open?"
                            : "a quote is left open, or is not followed by the delimiter. If the file has another separator, set the outlet's delimiter.");
        }
    }
}
