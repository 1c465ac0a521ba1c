package dev.cloakroom.connectors.table;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table outlet reads a file, and into which table it loads the rows.
 *
 * @param table the table's name in SQL syntax
 * @param columns the columns for the file's fields, in order. If the file has a header, these are the only columns to
 *     load, and an empty list means all
 * @param triggersDropRows whether a row that a trigger keeps out of the table counts as delivered
 * @param createWith the statements that create the table if it is missing
 */
public record TableSettings(
        String table,
        CsvDialect dialect,
        List<String> columns,
        boolean header,
        int maxBadRows,
        Rounding round,
        boolean triggersDropRows,
        @Nullable Retention retain,
        @Nullable String createWith) {
    /** Partitions the table by day on one column, and keeps each partition for the given time. */
    public record Retention(Duration duration, String column) {}

    /** The columns that may round a value to fit it: all, or those that are listed. */
    public record Rounding(boolean all, List<String> columns) {}
}
