package dev.cloakroom.connectors.table;

import dev.cloakroom.protocol.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Maps the fields of a row to the columns of a table.
 *
 * @param fieldIndexes the index of the field for each column
 * @param unnamedFields the indexes of the fields whose header is empty; their values must be empty too
 * @param width how many fields a row has
 */
record ColumnMapping(List<Column> columns, List<Integer> fieldIndexes, Set<Integer> unnamedFields, int width) {
    private static final int MAX_QUOTED_LENGTH = 60;

    static ColumnMapping of(List<Column> columns) {
        return new ColumnMapping(
                columns, IntStream.range(0, columns.size()).boxed().toList(), Set.of(), columns.size());
    }

    /**
     * Builds the mapping from a header. If {@code wanted} is not empty, the header must name each of those columns, and
     * its other fields are ignored.
     */
    static ColumnMapping of(Row header, TableMetadata table, List<Column> wanted, char delimiter)
            throws BadDataException {
        List<Column> columns = new ArrayList<>();
        List<Integer> sources = new ArrayList<>();
        Set<Integer> unnamed = new HashSet<>();
        List<String> fields = header.fields();
        if (fields.stream().allMatch(field -> table.columnsMatching(field).isEmpty())) {
            throw BadDataException.inFile(
                    header.line(),
                    "1",
                    "it is not a header for table " + table.name() + ". "
                            + otherDelimiterAdvice(header, 2, delimiter)
                                    .orElse("If it is a title, set the outlet's skipLines."
                                            + " If the file has no header, list its columns.")
                            + " The table has: " + table.columnNames() + ".");
        }
        for (int field = 0; field < fields.size(); field++) {
            List<Column> matches = fields.get(field).isBlank() ? List.of() : table.columnsMatching(fields.get(field));
            if (fields.get(field).isBlank() && wanted.isEmpty()) {
                unnamed.add(field);
            } else if (wanted.isEmpty() || matches.stream().anyMatch(wanted::contains)) {
                if (matches.size() != 1 || columns.contains(matches.get(0))) {
                    throw BadDataException.inFile(
                            header.line(),
                            Integer.toString(field + 1),
                            describe(header, field, table)
                                    + (matches.isEmpty()
                                            ? " is not a column of table " + table.name()
                                                    + ". To leave it out, list the others as the outlet's columns."
                                                    + " If the line is a title, set skipLines."
                                            : " is given twice, or could mean two columns.")
                                    + " The table has: " + table.columnNames() + ".");
                }
                columns.add(matches.get(0));
                sources.add(field);
            }
        }
        for (Column column : wanted) {
            if (!columns.contains(column)) {
                throw BadDataException.inFile(
                        header.line(),
                        column.name(),
                        "the header lacks it. Add it to the file, or remove it from the outlet's columns.");
            }
        }
        return new ColumnMapping(columns, sources, unnamed, fields.size());
    }

    /** Whether the row names all of this layout's columns, in any order. */
    boolean isNamedBy(Row row, TableMetadata table) {
        // This runs for every row, and one field rules out nearly all of them.
        int first = fieldIndexes.get(0);
        return row.fields().size() > first
                && !table.columnsMatching(row.fields().get(first)).isEmpty()
                && columns.stream()
                        .allMatch(column -> row.fields().stream()
                                .anyMatch(field -> table.columnsMatching(field).contains(column)));
    }

    /** Whether the row names each of this layout's columns in that column's field. */
    boolean isRepeatedBy(Row row, TableMetadata table) {
        return IntStream.range(0, columns.size())
                .allMatch(column -> fieldIndexes.get(column) < row.fields().size()
                        && table.columnsMatching(row.fields().get(fieldIndexes.get(column)))
                                .contains(columns.get(column)));
    }

    /**
     * Fails if the row's fields do not fit this mapping. Empty fields at the end are ignored if most rows have them. In
     * a single row, they may mean that an unquoted delimiter has shifted the other fields.
     */
    void requireFits(Row row, DelimitedFile file, CsvDialect.Format format) throws BadDataException {
        List<String> fields = row.fields();
        for (int field = 0; field < fields.size(); field++) {
            if (format == CsvDialect.Format.CSV && hasSpaceBeforeQuote(row, field, file.delimiter())) {
                throw BadDataException.inRow(
                        row.line(),
                        Integer.toString(field + 1),
                        "there is a space before a quote, so it is unclear where the value starts. Remove the space.");
            }
        }
        int needed = unnamedFields.isEmpty() ? width : fieldIndexes.get(fieldIndexes.size() - 1) + 1;
        if (fields.size() < needed
                || fields.size() > Math.max(width, file.typicalFieldCount())
                || !row.isBlankFrom(width)) {
            throw BadDataException.inRow(
                    row.line(),
                    Integer.toString(Math.min(fields.size(), width) + 1),
                    ("the row's number of fields is " + fields.size() + ", and not " + width + ". "
                                    + advice(row, needed, file.delimiter()))
                            .strip());
        }
        for (int field : unnamedFields) {
            if (field < fields.size() && !fields.get(field).isBlank()) {
                throw BadDataException.inRow(
                        row.line(), Integer.toString(field + 1), "the value's column has no header.");
            }
        }
    }

    private String advice(Row row, int needed, char delimiter) {
        if (row.fields().size() < needed) {
            return otherDelimiterAdvice(row, needed, delimiter)
                    .orElse(row.line() == 1 ? "If it is a title, set the outlet's skipLines." : "");
        }
        return row.isBlankFrom(width)
                ? "It has an extra delimiter at its end, or a value that contains the delimiter needs quotes."
                : "A value that contains the delimiter needs quotes.";
    }

    private static boolean hasSpaceBeforeQuote(Row row, int field, char delimiter) {
        String value = row.fields().get(field);
        return value.startsWith(" ")
                && value.stripLeading().startsWith("\"")
                && Pattern.compile("(^|" + Pattern.quote(String.valueOf(delimiter)) + ") +\"")
                        .matcher(row.text())
                        .find();
    }

    /** Quotes a header's field, unless the line may be a row of data. */
    private static String describe(Row header, int field, TableMetadata table) {
        long named = header.fields().stream()
                .filter(word -> !table.columnsMatching(word).isEmpty())
                .count();
        return 2 * named >= header.filledFields()
                ? Json.write(StringUtils.abbreviate(header.fields().get(field), MAX_QUOTED_LENGTH))
                : "its name";
    }

    /** Returns advice if another delimiter would split the row into the given number of fields. */
    private static Optional<String> otherDelimiterAdvice(Row row, int fields, char delimiter) {
        String line = String.join("", row.fields());
        return DelimitedFile.COMMON_DELIMITERS.stream()
                .filter(other -> other != delimiter
                        && fields > row.fields().size()
                        && StringUtils.countMatches(line, other) >= fields - 1)
                .findFirst()
                .map(other -> "If its fields are separated by " + Json.write(other)
                        + ", set the outlet's delimiter to that.");
    }
}
