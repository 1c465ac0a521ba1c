package dev.cloakroom.routes.outlet.table;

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
 * Which field of a row goes into which column.
 *
 * @param sources the field of each column
 * @param unnamed the fields under an empty header, which must be empty too
 * @param width how many fields a row has
 */
record Layout(List<Column> columns, List<Integer> sources, Set<Integer> unnamed, int width) {
    private static final int LONGEST_QUOTE = 60;

    static Layout of(List<Column> columns) {
        return new Layout(columns, IntStream.range(0, columns.size()).boxed().toList(), Set.of(), columns.size());
    }

    /** With {@code wanted}, the header must have each of those, and its other fields are left out. */
    static Layout of(Row header, Table table, List<Column> wanted, char delimiter) throws BadData {
        List<Column> columns = new ArrayList<>();
        List<Integer> sources = new ArrayList<>();
        Set<Integer> unnamed = new HashSet<>();
        List<String> fields = header.fields();
        if (fields.stream().allMatch(field -> table.called(field).isEmpty())) {
            throw BadData.inFile(
                    header.line(),
                    "1",
                    "it is not a header for table " + table.name() + ". "
                            + otherSeparator(header, 2, delimiter)
                                    .orElse(
                                            "If it is a title, set the outlet's skipLines. If the file has no header, list its columns.")
                            + " The table has: " + table.columnNames() + ".");
        }
        for (int field = 0; field < fields.size(); field++) {
            List<Column> meant = fields.get(field).isBlank() ? List.of() : table.called(fields.get(field));
            if (fields.get(field).isBlank() && wanted.isEmpty()) {
                unnamed.add(field);
            } else if (wanted.isEmpty() || meant.stream().anyMatch(wanted::contains)) {
                if (meant.size() != 1 || columns.contains(meant.get(0))) {
                    throw BadData.inFile(
                            header.line(),
                            Integer.toString(field + 1),
                            describe(header, field, table)
                                    + (meant.isEmpty()
                                            ? " is no column of table " + table.name()
                                                    + ". To leave it out, list the others as the outlet's columns. If the line is a title, set skipLines."
                                            : " is given twice, or could mean two columns.")
                                    + " The table has: " + table.columnNames() + ".");
                }
                columns.add(meant.get(0));
                sources.add(field);
            }
        }
        for (Column column : wanted) {
            if (!columns.contains(column)) {
                throw BadData.inFile(
                        header.line(),
                        column.name(),
                        "the header lacks it. Add it to the file, or take it from the outlet's columns.");
            }
        }
        return new Layout(columns, sources, unnamed, fields.size());
    }

    /** Whether the row names all of this layout's columns, in any order. */
    boolean isNamedBy(Row row, Table table) {
        // This runs for every row, and one field rules out nearly all of them.
        int first = sources.get(0);
        return row.fields().size() > first
                && !table.called(row.fields().get(first)).isEmpty()
                && columns.stream()
                        .allMatch(column -> row.fields().stream()
                                .anyMatch(field -> table.called(field).contains(column)));
    }

    /** Whether the row names each of this layout's columns in that column's field. */
    boolean isRepeatedBy(Row row, Table table) {
        return IntStream.range(0, columns.size())
                .allMatch(column -> sources.get(column) < row.fields().size()
                        && table.called(row.fields().get(sources.get(column))).contains(columns.get(column)));
    }

    /**
     * Empty fields at the end are ignored if most rows have them. In a single row, they may mean that an unquoted
     * delimiter has shifted the other fields.
     */
    void requireFits(Row row, DelimitedFile file, Dialect.Format format) throws BadData {
        List<String> fields = row.fields();
        for (int field = 0; field < fields.size(); field++) {
            if (format == Dialect.Format.CSV && hasSpaceBeforeQuote(row, field, file.delimiter())) {
                throw BadData.inRow(
                        row.line(),
                        Integer.toString(field + 1),
                        "there is a space before a quote, so it is unclear where the value starts. Remove the space.");
            }
        }
        int needed = unnamed.isEmpty() ? width : sources.get(sources.size() - 1) + 1;
        if (fields.size() < needed || fields.size() > Math.max(width, file.usualWidth()) || !row.isBlankFrom(width)) {
            throw BadData.inRow(
                    row.line(),
                    Integer.toString(Math.min(fields.size(), width) + 1),
                    ("the row's number of fields is " + fields.size() + ", and not " + width + ". "
                                    + advice(row, needed, file.delimiter()))
                            .strip());
        }
        for (int field : unnamed) {
            if (field < fields.size() && !fields.get(field).isBlank()) {
                throw BadData.inRow(row.line(), Integer.toString(field + 1), "the value is under no header.");
            }
        }
    }

    private String advice(Row row, int needed, char delimiter) {
        if (row.fields().size() < needed) {
            return otherSeparator(row, needed, delimiter)
                    .orElse(row.line() == 1 ? "If it is a title, set the outlet's skipLines." : "");
        }
        return row.isBlankFrom(width)
                ? "It has a delimiter too many at its end, or a value with the delimiter in it needs quotes."
                : "A value with the delimiter in it needs quotes.";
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
    private static String describe(Row header, int field, Table table) {
        long named = header.fields().stream()
                .filter(word -> !table.called(word).isEmpty())
                .count();
        return 2 * named >= header.filledFields()
                ? Json.write(StringUtils.abbreviate(header.fields().get(field), LONGEST_QUOTE))
                : "its name";
    }

    /** Advice for a row that another separator would split into this many fields. */
    private static Optional<String> otherSeparator(Row row, int fields, char delimiter) {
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
