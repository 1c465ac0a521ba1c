package dev.cloakroom.connectors.table;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/**
 * A payload that is open for reading, positioned at its header or its first row.
 *
 * @param typicalFieldCount how many fields most of its first rows have, or 0
 * @param titleLines how many lines above the header were ignored without {@code skipLines}
 * @param preamble the lines to write above the header of the skipped rows
 */
record DelimitedFile(RowReader rows, char delimiter, int typicalFieldCount, int titleLines, String preamble) {
    static final List<Character> COMMON_DELIMITERS = List.of(',', ';', '\t', '|');

    private static final int SAMPLE_SIZE = 32 * 1024;

    /** The {@code sep=} line with which Excel declares the delimiter. */
    private static final Pattern SEP_LINE = Pattern.compile("(?i)\"?sep=([^\"\r\n])\"?\\1*(\r\n|\r|\n)");

    /** Opens a payload. {@code listed} holds the columns that the outlet's settings name. */
    static DelimitedFile open(
            InputStream payload, String name, TableSettings settings, TableMetadata table, List<Column> listed)
            throws IOException, BadDataException {
        CsvDialect dialect = settings.dialect();
        BufferedInputStream bytes = new BufferedInputStream(payload);
        BinaryFormatDetector.requireText(bytes);
        DecodedText decoded = DecodedText.of(bytes, dialect.encoding());
        BufferedReader text = decoded.reader();
        StringBuilder preamble = new StringBuilder(decoded.byteOrderMark());

        int lines = dialect.skipLines();
        for (int line = 0; line < lines; line++) {
            skipLine(text, dialect.format());
            preamble.append("\r\n");
        }
        List<Character> delimiters = possibleDelimiters(dialect);
        Matcher sep = SEP_LINE.matcher(peek(text));
        if (sep.lookingAt()) {
            delimiters = List.of(sep.group(1).charAt(0));
            IOUtils.skipFully(text, sep.end());
            preamble.append(sep.group());
            lines++;
        }

        CsvFileSample sample = new CsvFileSample(peek(text), dialect.format(), delimiters);
        CsvFileSample.Start start =
                settings.header() ? sample.findHeader(table, listed) : sample.findRows(listed.size());
        if (!settings.header() && delimiters.size() > 1) {
            // Declare the delimiter, because a few skipped rows alone may fit another delimiter equally well.
            preamble.append("sep=").append(start.delimiter()).append("\r\n");
        }
        IOUtils.skipFully(text, start.offset());
        return new DelimitedFile(
                RowReader.of(text, dialect.format(), start.delimiter(), lines + start.lines()),
                start.delimiter(),
                // In a file of skipped rows, most rows may have one field too many.
                SkippedRowsWriter.isNamedAsSkipped(name) ? 0 : sample.typicalFieldCount(start, settings.header()),
                start.lines(),
                preamble.toString());
    }

    /**
     * For TSV, no delimiter other than tab is detected automatically. A file with commas may have quotes, which TSV
     * would load as text.
     */
    private static List<Character> possibleDelimiters(CsvDialect dialect) {
        Character delimiter = dialect.delimiter();
        if (delimiter != null) {
            return List.of(delimiter);
        }
        return dialect.format() == CsvDialect.Format.TSV ? List.of('\t') : COMMON_DELIMITERS;
    }

    private static String peek(BufferedReader text) throws IOException {
        char[] sample = new char[SAMPLE_SIZE];
        text.mark(SAMPLE_SIZE + 1);
        int length = IOUtils.read(text, sample);
        text.reset();
        return new String(sample, 0, length);
    }

    private static boolean skipLineFeed(BufferedReader text) throws IOException {
        text.mark(2);
        if (text.read() == '\n') {
            return true;
        }
        text.reset();
        return false;
    }

    private static void skipLine(BufferedReader text, CsvDialect.Format format) throws IOException, BadDataException {
        for (int next = text.read(); next >= 0 && next != '\n'; next = text.read()) {
            if (next == '\r') {
                if (skipLineFeed(text) || format == CsvDialect.Format.CSV) {
                    return;
                }
                throw BadDataException.inFile(1, null, TsvRowReader.CR_ALONE);
            }
        }
    }
}
