package dev.cloakroom.connectors.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.io.input.ProxyReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads RFC 4180 rows with any line ending. It reads one record ahead, because the start of the next record shows where
 * a row's text ends.
 */
final class CsvRowReader implements RowReader {
    /** A margin larger than the parser's read-ahead beyond a row. */
    private static final int READ_AHEAD = 32 * 1024;

    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private final long linesBefore;

    /** The text that the parser has read, starting at position {@code textStart}. */
    private final StringBuilder text = new StringBuilder();

    private long textStart;
    private long charactersInRow;
    private @Nullable CSVRecord nextRecord;
    private long nextLine;
    private @Nullable BadDataException nextError;

    CsvRowReader(Reader source, char delimiter, long linesBefore) throws IOException {
        this.linesBefore = linesBefore;
        parser = CSVFormat.RFC4180
                .builder()
                .setDelimiter(delimiter)
                // This mode reads an unquoted empty field as null.
                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                .get()
                .parse(new ProxyReader(source) {
                    @Override
                    public int read(char[] buffer, int offset, int length) throws IOException {
                        int count = super.read(buffer, offset, length);
                        text.append(buffer, offset, Math.max(count, 0));
                        charactersInRow += count;
                        if (charactersInRow > MAX_ROW_LENGTH + READ_AHEAD) {
                            throw new CSVException("The row is too long");
                        }
                        return count;
                    }
                });
        records = parser.iterator();
        advance();
    }

    @Override
    public @Nullable Row next(int width) throws IOException, BadDataException {
        if (nextError != null) {
            throw nextError;
        }
        CSVRecord record = nextRecord;
        if (record == null) {
            return null;
        }
        long line = nextLine;
        advance();
        List<String> fields = new ArrayList<>(record.size());
        BitSet nulls = new BitSet(record.size());
        for (String value : record.values()) {
            nulls.set(fields.size(), value == null);
            fields.add(requireNonNullElse(value, ""));
        }
        return new Row(line, fields, nulls, takeText(record));
    }

    private String takeText(CSVRecord record) {
        int end = nextRecord == null ? text.length() : (int) (nextRecord.getCharacterPosition() - textStart);
        String taken = text.substring((int) (record.getCharacterPosition() - textStart), end);
        if (end > READ_AHEAD) {
            text.delete(0, end);
            textStart += end;
        }
        return taken;
    }

    private void advance() throws IOException {
        nextLine = linesBefore + parser.getCurrentLineNumber() + 1;
        nextRecord = null;
        charactersInRow = 0;
        try {
            nextRecord = records.hasNext() ? records.next() : null;
        } catch (UncheckedIOException e) {
            if (!(e.getCause() instanceof CSVException)) {
                throw requireNonNull(e.getCause());
            }
            nextError = BadDataException.inFile(
                    nextLine,
                    null,
                    charactersInRow > MAX_ROW_LENGTH + READ_AHEAD
                            ? "its row has more than " + MAX_ROW_LENGTH
                                    + " characters, which is the maximum. Is a quote left open?"
                            : "a quote is left open, or is not followed by the delimiter."
                                    + " If the file has another separator, set the outlet's delimiter.");
        }
    }
}
