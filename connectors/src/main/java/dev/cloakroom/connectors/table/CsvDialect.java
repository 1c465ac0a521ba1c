package dev.cloakroom.connectors.table;

import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * The format of a file's rows and values. A null component means that the outlet does not set it.
 *
 * @param skipLines how many lines come before the header, or the first row
 * @param timeZone the zone of times that have no zone or offset
 * @param repeatedHour which instant a local time means when the clocks go back
 * @param century the first of the hundred years that two-digit years stand for
 */
public record CsvDialect(
        Format format,
        Charset encoding,
        @Nullable Character delimiter,
        int skipLines,
        @Nullable ZoneId timeZone,
        @Nullable RepeatedHour repeatedHour,
        @Nullable DateOrder dateOrder,
        @Nullable Integer century,
        @Nullable Character decimalMark) {
    /** Only CSV has quotes. */
    public enum Format {
        TSV,
        CSV
    }

    /** The order of the day, the month and the year. */
    public enum DateOrder {
        DMY,
        MDY,
        YMD
    }

    /** The first or the second occurrence of a local time. */
    public enum RepeatedHour {
        EARLIER,
        LATER
    }

    ZoneId zone() {
        return timeZone == null ? ZoneOffset.UTC : timeZone;
    }
}
