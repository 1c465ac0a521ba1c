package dev.cloakroom.routes.outlet.table;

import dev.cloakroom.routes.Refusal;
import dev.cloakroom.sql.DayPartitions;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import org.jdbi.v3.core.Handle;

/** The day partitions of a table whose rows are kept for a time. A day is one in UTC, or as written in a key without a zone. */
final class Days {
    /** A clock that is wrong must not make a partition for every day that it names. */
    static final Duration FURTHEST = Duration.ofDays(366);

    /** A partition outlives its last row by this, so that no load loses one for which it still has rows. */
    private static final Duration GRACE = Duration.ofHours(1);

    private final Table table;
    private final Column key;
    private final Duration retain;
    private final ZoneId zone;
    private final Clock clock;

    Days(Table table, TableSettings.Retain retain, ZoneId timeZone, Clock clock) throws Refusal {
        this.table = table;
        this.key = table.called(retain.by()).stream()
                .filter(column -> column.name().equals(table.rangeKey())
                        && EnumSet.range(Column.Kind.DATE, Column.Kind.TIMESTAMPTZ)
                                .contains(column.kind()))
                .findFirst()
                .orElseThrow(() -> Refusal.forNow(
                        "table-unfit",
                        "The outlet's retain needs table " + table.name() + " to have PARTITION BY RANGE ("
                                + retain.by() + "), on a date or a timestamp."));
        this.retain = retain.time();
        this.zone = key.kind() == Column.Kind.TIMESTAMPTZ ? ZoneOffset.UTC : timeZone;
        this.clock = clock;
    }

    Column key() {
        return key;
    }

    /** A date lasts until its end. */
    boolean isTooOld(ZonedDateTime time) {
        return (key.kind() == Column.Kind.DATE ? time.plusDays(1) : time)
                .toInstant()
                .isBefore(clock.instant().minus(retain));
    }

    boolean isTooFarAhead(ZonedDateTime time) {
        return time.toInstant().isAfter(clock.instant().plus(FURTHEST));
    }

    LocalDate of(ZonedDateTime time) {
        return (key.kind() == Column.Kind.TIMESTAMPTZ ? time.withZoneSameInstant(zone) : time).toLocalDate();
    }

    DayPartitions partitions(Handle handle) {
        return new DayPartitions(handle, table.name());
    }

    void dropOld(Handle handle) throws SQLException {
        partitions(handle)
                .dropBefore(LocalDate.ofInstant(clock.instant().minus(retain).minus(GRACE), zone));
    }
}
