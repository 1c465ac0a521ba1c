package dev.cloakroom.routes.outlet.table;

import java.nio.charset.Charset;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How a file writes its rows and values.
 *
 * @param skipLines how many come before the header, or the first row
 * @param timeZone that of times that name none
 * @param dateOrder null unless dates may have their year last
 * @param decimalMark null unless numbers may have commas
 */
public record Dialect(
        Format format,
        Charset encoding,
        char delimiter,
        int skipLines,
        ZoneId timeZone,
        @Nullable DateOrder dateOrder,
        @Nullable Character decimalMark) {
    /** Only the second has quotes. */
    public enum Format {
        TSV,
        CSV
    }

    /** Whether the day or the month comes first. */
    public enum DateOrder {
        DMY,
        MDY
    }
}
