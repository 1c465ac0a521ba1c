package dev.cloakroom.connectors.table;

import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Turns one field of each row into the value for its column. */
final class FieldConverter {
    private final Column column;
    private final int field;
    private final ValueConverter converter;

    // Caches the last value, because log files repeat the same timestamp in many rows.
    private String lastText = "";
    private @Nullable String lastValue;

    FieldConverter(Column column, int field, ValueConverter converter) {
        this.column = column;
        this.field = field;
        this.converter = converter;
    }

    /** Strips white space, including the no-break spaces that spreadsheets write. */
    static String strip(String text) {
        return StringUtils.strip(text.strip(), " \u00A0\u202F");
    }

    /** Returns the converted value, or null for SQL NULL. */
    @Nullable
    String value(Row row) throws BadDataException {
        String text = row.fields().get(field);
        try {
            if (text.indexOf('\0') >= 0) {
                throw BadDataException.inRow(
                        "it contains a NUL character, which no column can store. If the file is in UTF-16,"
                                + " set the outlet's encoding.");
            }
            if (column.type().shape() == ColumnType.Shape.TEXT) {
                return row.nulls().get(field) ? null : converter.convert(text);
            }
            if (!text.equals(lastText)) {
                String stripped = strip(text);
                lastValue = stripped.isEmpty() ? null : converter.convert(stripped);
                lastText = text;
            }
            return lastValue;
        } catch (BadDataException error) {
            throw error.at(row.line(), column.name());
        }
    }
}
