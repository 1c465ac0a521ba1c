package dev.cloakroom.routes.outlet.table;

import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Turns the fields of one column into values that PostgreSQL can read in only one way. The rest is for that to judge. */
final class Cells {
    private static final Pattern SPACES = Pattern.compile("[\\u00A0\\u202F]");
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");
    private static final Pattern GROUPED = Pattern.compile("[-+]?[1-9]\\d{0,2}([,. '’])\\d{3}(\\1\\d{3})*+");

    private final Column column;
    private final Dialect dialect;
    private final Times times;

    // A log repeats each time for many rows.
    private String lastField = "";
    private @Nullable String lastValue;
    private @Nullable ZonedDateTime time;

    Cells(Column column, Dialect dialect) {
        this.column = column;
        this.dialect = dialect;
        this.times = new Times(dialect);
    }

    /** Null for SQL's null. */
    @Nullable
    String value(String field, long line) throws BadData {
        if (Rows.isUndecodable(field)) {
            throw Rows.undecodable(line, column.name(), dialect);
        }
        if (field.indexOf('\0') >= 0) {
            throw BadData.inRow(
                    line,
                    column.name(),
                    "it holds a NUL, which no column can. If the file is in UTF-16, set the outlet's encoding.");
        }
        if (column.kind() == Column.Kind.TEXT) {
            return field.isEmpty() && dialect.format() == Dialect.Format.CSV ? null : field;
        }
        if (!field.equals(lastField)) {
            lastValue = convert(SPACES.matcher(field).replaceAll(" ").strip(), field, line);
            lastField = field;
        }
        return lastValue;
    }

    /** That of the latest value of a date or time column, unless it was empty. */
    @Nullable
    ZonedDateTime time() {
        return lastValue == null ? null : time;
    }

    private @Nullable String convert(String text, String field, long line) throws BadData {
        if (text.isEmpty()) {
            return null;
        }
        return switch (column.kind()) {
            case TEXT, OTHER -> field.strip();
            case NUMBER -> number(text, line);
            case DATE, TIMESTAMP, TIMESTAMPTZ -> time(times.parse(text, line, column), text, line);
        };
    }

    private String time(ZonedDateTime parsed, String text, long line) throws BadData {
        if (column.kind() == Column.Kind.DATE && !parsed.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw BadData.inRow(
                    line, column.name(), BadData.quote(text) + " has a time of day, which a date cannot hold.");
        }
        time = parsed;
        return (column.kind() == Column.Kind.TIMESTAMPTZ ? parsed.toOffsetDateTime() : parsed.toLocalDateTime())
                .toString();
    }

    private String number(String text, long line) throws BadData {
        Character mark = dialect.decimalMark();
        if (!StringUtils.containsOnly(text, "0123456789+-eE.,'’ ")) {
            return text;
        }
        if (mark == null) {
            // Spreadsheets separate by semicolons where a point groups thousands.
            if (text.indexOf(',') >= 0
                    || (dialect.delimiter() == ';'
                            && MAYBE_THOUSANDS.matcher(text).matches())) {
                throw BadData.inFile(
                        line,
                        column.name(),
                        "nothing says whether the decimals of " + BadData.quote(text)
                                + " follow a point or a comma. Set the outlet's decimalMark to \".\" or \",\".");
            }
            return text;
        }
        String whole = StringUtils.substringBefore(text, mark);
        Matcher groups = GROUPED.matcher(whole);
        String number =
                (groups.matches() ? whole.replace(groups.group(1), "") : whole) + text.substring(whole.length());
        if (number.indexOf(mark == '.' ? ',' : '.') >= 0) {
            throw BadData.inFile(
                    line,
                    column.name(),
                    BadData.quote(text)
                            + " is no number under the outlet's decimalMark, which may be wrong for the whole file.");
        }
        return number.replace(',', '.');
    }
}
