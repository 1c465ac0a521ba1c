package dev.cloakroom.routes.outlet.table;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to load into which table.
 *
 * @param table as SQL writes it
 * @param columns those of the file's fields, in their order. With a header, the only ones to take, or empty for all
 * @param triggersDropRows whether a row that a trigger keeps out of the table counts as delivered
 * @param createWith the statements that make the table if it is missing
 */
public record TableSettings(
        String table,
        Dialect dialect,
        List<String> columns,
        boolean header,
        int maxBadRows,
        Rounding round,
        boolean triggersDropRows,
        @Nullable Retain retain,
        @Nullable String createWith) {
    /** Day partitions by a column, each kept for a time. */
    public record Retain(Duration time, String by) {}

    /** The columns that may round a value to fit it: all, or those that are listed. */
    public record Rounding(boolean all, List<String> columns) {}
}
