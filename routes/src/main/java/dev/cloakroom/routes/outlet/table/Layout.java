package dev.cloakroom.routes.outlet.table;

import dev.cloakroom.protocol.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Which field of a row goes into which column.
 *
 * @param sources the field of each column
 * @param unnamed the fields under an empty header, which must be empty too
 * @param width how many fields a row has
 */
record Layout(List<Column> columns, List<Integer> sources, Set<Integer> unnamed, int width) {
    static Layout of(List<Column> columns) {
        return new Layout(columns, IntStream.range(0, columns.size()).boxed().toList(), Set.of(), columns.size());
    }

    /** With {@code wanted}, the header must have each of those, and its other fields are left out. */
    static Layout of(Row header, Table table, List<Column> wanted, Dialect dialect) throws BadData {
        List<Column> columns = new ArrayList<>();
        List<Integer> sources = new ArrayList<>();
        Set<Integer> unnamed = new HashSet<>();
        List<String> fields = header.fields();
        if (fields.stream().anyMatch(Rows::isUndecodable)) {
            throw Rows.undecodable(header.line(), null, dialect);
        }
        if (fields.stream().allMatch(field -> table.called(field).isEmpty())) {
            throw BadData.inFile(
                    header.line(),
                    "1",
                    BadData.quote(fields.get(0)) + " is not a header for table " + table.name() + ". "
                            + otherSeparator(header, 2, dialect)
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
                            BadData.quote(fields.get(field))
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

    /** Whether the row is this layout's header, and so no data. */
    boolean isNamedBy(Row row, Table table) {
        return columns.stream()
                .allMatch(column -> row.fields().stream()
                        .anyMatch(field -> table.called(field).contains(column)));
    }

    /** A field too many is refused even if it is empty, since an unquoted delimiter may have shifted the others. */
    void requireFits(Row row, Dialect dialect) throws BadData {
        List<String> fields = row.fields();
        int needed = unnamed.isEmpty() ? width : sources.get(sources.size() - 1) + 1;
        if (fields.size() < needed || fields.size() > width) {
            String advice = fields.size() > width
                    ? "A value with the delimiter in it needs quotes."
                    : otherSeparator(row, needed, dialect)
                            .orElse(row.line() == 1 ? "If it is a title, set the outlet's skipLines." : "");
            throw BadData.inRow(
                    row.line(),
                    Integer.toString(Math.min(fields.size(), width) + 1),
                    ("the row's number of fields is " + fields.size() + ", and not " + width + ". " + advice).strip());
        }
        for (int field = 0; field < fields.size(); field++) {
            String text = fields.get(field);
            if (!text.isBlank() && unnamed.contains(field)) {
                throw BadData.inRow(
                        row.line(), Integer.toString(field + 1), BadData.quote(text) + " is under no header.");
            }
            if (dialect.format() == Dialect.Format.CSV
                    && text.startsWith(" ")
                    && text.stripLeading().startsWith("\"")) {
                throw BadData.inRow(
                        row.line(),
                        Integer.toString(field + 1),
                        "a space before a quote leaves open whether that is text. Take the space out.");
            }
        }
    }

    /** Advice for a row that another separator would split into this many fields. */
    private static Optional<String> otherSeparator(Row row, int fields, Dialect dialect) {
        String line = String.join("", row.fields());
        return Stream.of(';', '\t', ',', '|')
                .filter(other -> other != dialect.delimiter()
                        && fields > row.fields().size()
                        && StringUtils.countMatches(line, other) >= fields - 1)
                .findFirst()
                .map(other -> "If its fields are separated by " + Json.write(other)
                        + ", set the outlet's delimiter to that.");
    }
}
