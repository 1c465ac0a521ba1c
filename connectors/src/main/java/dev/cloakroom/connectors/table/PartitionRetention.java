package dev.cloakroom.connectors.table;

import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.jdbc.DayPartitions;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Manages the daily partitions of a table whose rows are kept for a limited time. Days are in UTC, unless the partition
 * key has no time zone. In that case the date is used as written.
 */
final class PartitionRetention {
    /**
     * How far in the future a row may be. A sender with a wrong clock must not create a partition for any day that it
     * names.
     */
    private static final Duration MAX_TIME_AHEAD = Duration.ofDays(366);

    /**
     * A partition is kept this long after its last row expires, so that it is not dropped while a load still has rows
     * for it.
     */
    private static final Duration GRACE_PERIOD = Duration.ofHours(1);

    private final TableMetadata table;
    private final Column key;
    private final Duration retain;
    private final ZoneId zone;
    private final Clock clock;
    private final boolean hasZone;

    // Caches the last value, because log files repeat the same timestamp in many rows.
    private String lastValue = "";
    private @Nullable ZonedDateTime lastTime;

    PartitionRetention(TableMetadata table, TableSettings.Retention retain, ZoneId timeZone, Clock clock)
            throws DeliveryException {
        this.table = table;
        this.key = table.columnsMatching(retain.column()).stream()
                .filter(column ->
                        column.name().equals(table.rangeKey()) && column.type().isDateOrTimestamp())
                .findFirst()
                .orElseThrow(() -> DeliveryException.retryable(
                        "table-unfit",
                        "The outlet's retain needs table " + table.name() + " to have PARTITION BY RANGE ("
                                + retain.column() + "), on a date or a timestamp."));
        this.retain = retain.duration();
        this.hasZone = key.type().name().equals("timestamptz");
        this.zone = hasZone ? ZoneOffset.UTC : timeZone;
        this.clock = clock;
    }

    Column key() {
        return key;
    }

    /** Whether a row has expired. The age of a {@code date} is counted from the end of that day. */
    boolean isExpired(ZonedDateTime time) {
        return (key.type().name().equals("date") ? time.plusDays(1) : time)
                .toInstant()
                .isBefore(clock.instant().minus(retain));
    }

    /** Reads the key's value as {@link TimestampConverter} has written it. */
    ZonedDateTime timeOf(@Nullable String value, long line) throws BadDataException {
        if (value != null && !value.equals(lastValue)) {
            lastValue = value;
            lastTime = TimestampConverter.INFINITY.matcher(value).matches() ? null : parse(value);
        }
        if (value == null
                || lastTime == null
                || lastTime.toInstant().isAfter(clock.instant().plus(MAX_TIME_AHEAD))) {
            throw BadDataException.inRow(
                    line,
                    key.name(),
                    "the outlet's retain needs a time here, at most " + MAX_TIME_AHEAD.toDays() + " days ahead.");
        }
        return lastTime;
    }

    DayPartitions partitions(Handle handle) {
        return new DayPartitions(handle, table.name());
    }

    void dropExpired(Handle handle) throws SQLException {
        partitions(handle)
                .dropBefore(LocalDate.ofInstant(clock.instant().minus(retain).minus(GRACE_PERIOD), zone));
    }

    private ZonedDateTime parse(String value) {
        return hasZone
                ? OffsetDateTime.parse(value).atZoneSameInstant(zone)
                : LocalDateTime.parse(value).atZone(zone);
    }
}
