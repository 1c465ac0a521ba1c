package dev.cloakroom.connectors.table;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;

/** Converts values for {@code date}, {@code timestamp} and {@code timestamptz} columns to ISO 8601. */
final class TimestampConverter implements ValueConverter {
    static final Pattern INFINITY = Pattern.compile("(?i)[-+]?infinity");

    private final DateTimeParser times;
    private final CsvDialect dialect;
    private final ZoneId zone;
    private final String type;
    private final int precision;
    private final long nanosPerStep;
    private final boolean mayRound;

    TimestampConverter(ColumnType type, CsvDialect dialect, boolean mayRound) {
        this.times = new DateTimeParser(dialect);
        this.dialect = dialect;
        this.zone = dialect.zone();
        this.type = type.name();
        this.precision = precision(type);
        this.nanosPerStep = Math.round(Math.pow(10, 9 - precision));
        this.mayRound = mayRound;
    }

    /** How many decimals of a second a time or timestamp type keeps. */
    static int precision(ColumnType type) {
        return type.modifier() < 0 ? 6 : type.modifier();
    }

    static BadDataException tooPrecise(int precision) {
        return ValueConverter.needsRounding("the seconds have more than the column's " + precision + " decimals");
    }

    @Override
    public String convert(String text) throws BadDataException {
        if (INFINITY.matcher(text).matches()) {
            return text;
        }
        DateTimeParser.Parsed parsed = times.parse(text);
        ZoneOffset offset = parsed.offset();
        if (type.equals("timestamptz")) {
            LocalDateTime local = parsed.local();
            return rounded(local)
                    .atOffset(offset == null ? offsetOf(local) : offset)
                    .toString();
        }
        LocalDateTime local =
                offset == null ? parsed.local() : inOutletZone(parsed.local().atOffset(offset));
        if (type.equals("date") && !local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw BadDataException.inRow("the value has a time of day, which a date cannot hold.");
        }
        return rounded(local).toString();
    }

    private LocalDateTime rounded(LocalDateTime time) throws BadDataException {
        long excess = time.toLocalTime().toNanoOfDay() % nanosPerStep;
        if (excess != 0 && !mayRound) {
            throw tooPrecise(precision);
        }
        return time.plus(Duration.ofNanos(2 * excess >= nanosPerStep ? nanosPerStep - excess : -excess));
    }

    /** A column without a zone holds local times of the outlet's zone. */
    private LocalDateTime inOutletZone(OffsetDateTime time) throws BadDataException {
        if (dialect.timeZone() == null && !time.getOffset().equals(ZoneOffset.UTC)) {
            throw BadDataException.inFile("the time has an offset, which a " + type
                    + " column cannot hold. Set the outlet's timeZone to the zone of the column's times.");
        }
        LocalDateTime local = time.atZoneSameInstant(zone).toLocalDateTime();
        requireUnambiguous(zone.getRules().getValidOffsets(local));
        return local;
    }

    private ZoneOffset offsetOf(LocalDateTime local) throws BadDataException {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw BadDataException.inRow("the time does not exist in " + zone + ", because the clocks skip it.");
        }
        requireUnambiguous(offsets);
        return offsets.get(dialect.repeatedHour() == CsvDialect.RepeatedHour.LATER ? offsets.size() - 1 : 0);
    }

    private void requireUnambiguous(List<ZoneOffset> offsets) throws BadDataException {
        if (offsets.size() > 1 && dialect.repeatedHour() == null) {
            throw BadDataException.inRow("the local time occurs twice in " + zone
                    + ", because the clocks go back. Set the outlet's repeatedHour to earlier or later.");
        }
    }
}
