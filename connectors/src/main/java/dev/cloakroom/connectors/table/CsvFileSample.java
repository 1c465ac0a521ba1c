package dev.cloakroom.connectors.table;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The first part of a file, which is used to detect the delimiter, the header line and the number of fields. */
final class CsvFileSample {
    private static final int MAX_TITLE_LINES = 30;
    private static final int MAX_ROWS = 100;
    private static final Pattern LINE_END = Pattern.compile("\r\n|\r|\n");

    private final String text;
    private final CsvDialect.Format format;
    private final List<Character> delimiters;

    /** Where the header or the first row starts: its offset in the sample, and the number of lines before it. */
    record Start(char delimiter, int offset, int lines) {}

    /** The first of the possible delimiters is used unless another fits the file better. */
    CsvFileSample(String text, CsvDialect.Format format, List<Character> delimiters) {
        this.text = text;
        this.format = format;
        this.delimiters = delimiters;
    }

    /** Chooses the delimiter that gives the most rows the right number of fields. */
    Start findRows(int width) throws BadDataException {
        ToLongFunction<Character> fittingRows = delimiter -> width == 1
                ? 0
                : rows(0, delimiter, MAX_ROWS).stream()
                        .filter(row -> row.fields().size() >= width && row.isBlankFrom(width))
                        .count();
        char best = best(fittingRows);
        long bestCount = fittingRows.applyAsLong(best);
        if (bestCount > 0
                && delimiters.stream()
                        .anyMatch(other -> other != best && fittingRows.applyAsLong(other) == bestCount)) {
            throw BadDataException.inFile("Two delimiters fit the rows equally well. Set the outlet's delimiter.");
        }
        return new Start(best, 0, 0);
    }

    /**
     * Chooses the first line that names columns, provided that no line above it could be a row. Otherwise it chooses
     * the file's first line.
     */
    Start findHeader(TableMetadata table, List<Column> wanted) {
        List<Integer> offsets = new ArrayList<>(List.of(0));
        Matcher lineEnd = LINE_END.matcher(text);
        while (offsets.size() <= MAX_TITLE_LINES && lineEnd.find()) {
            offsets.add(lineEnd.end());
        }
        for (int line = 0; line < offsets.size(); line++) {
            int offset = offsets.get(line);
            char delimiter = delimiterOfHeader(offset, table);
            Optional<Row> header = row(offset, delimiter).filter(row -> isHeader(row, table, wanted));
            if (header.isPresent()) {
                if (offsets.subList(0, line).stream().allMatch(above -> isTitle(above, delimiter, header.get()))) {
                    return new Start(delimiter, offset, line);
                }
                break;
            }
        }
        return new Start(delimiterOfHeader(0, table), 0, 0);
    }

    /** The number of fields that most rows have, or 0 if there is no such number. */
    int typicalFieldCount(Start start, boolean hasHeader) {
        List<Row> rows = rows(start.offset(), start.delimiter(), MAX_ROWS).stream()
                .filter(row -> !row.isBlank())
                .skip(hasHeader ? 1 : 0)
                .toList();
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.fields().size(), Collectors.counting()))
                .entrySet()
                .stream()
                .filter(width -> 2 * width.getValue() > rows.size())
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(0);
    }

    private char delimiterOfHeader(int offset, TableMetadata table) {
        return best(delimiter ->
                row(offset, delimiter).map(row -> namedColumns(row, table)).orElse(0L));
    }

    /** A title can have one word that is also a column's name, as in {@code Date,2026-12-25}. */
    private static boolean isHeader(Row row, TableMetadata table, List<Column> wanted) {
        long named = namedColumns(row, table);
        return named > 1 || (named == 1 && (row.filledFields() == 1 || wanted.size() == 1));
    }

    /** Above a header of one column, any text could be a row. */
    private boolean isTitle(int offset, char delimiter, Row header) {
        return row(offset, delimiter)
                .map(row -> row.isBlank()
                        || (header.filledFields() > 1
                                && (row.filledFields() == 1 || row.fields().size() < header.filledFields())))
                .orElse(true);
    }

    private static long namedColumns(Row row, TableMetadata table) {
        return row.fields().stream()
                .filter(field -> !table.columnsMatching(field).isEmpty())
                .count();
    }

    private char best(ToLongFunction<Character> score) {
        char best = delimiters.get(0);
        long highest = 0;
        for (char delimiter : delimiters) {
            long next = score.applyAsLong(delimiter);
            if (next > highest) {
                best = delimiter;
                highest = next;
            }
        }
        return best;
    }

    private Optional<Row> row(int offset, char delimiter) {
        return rows(offset, delimiter, 1).stream().findFirst();
    }

    /** Returns the rows before the first one that cannot be parsed with this delimiter. */
    private List<Row> rows(int offset, char delimiter, int maxRows) {
        List<Row> found = new ArrayList<>();
        try {
            RowReader rows = RowReader.of(new StringReader(text.substring(offset)), format, delimiter, 0);
            for (Row row; found.size() < maxRows && (row = rows.next(Integer.MAX_VALUE)) != null; ) {
                found.add(row);
            }
        } catch (BadDataException | IOException e) {
            // If this delimiter is chosen, the load reports the error.
        }
        return found;
    }
}
