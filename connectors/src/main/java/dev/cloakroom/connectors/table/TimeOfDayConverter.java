package dev.cloakroom.connectors.table;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Checks values for {@code time} and {@code timetz} columns, from which PostgreSQL would drop a date or an offset. */
final class TimeOfDayConverter implements ValueConverter {
    private static final Pattern TIME = Pattern.compile(
            "T?(?:\\d\\d?:|\\d\\d)\\d\\d(?::?[0-5]\\d(?:[.,](?<fraction>\\d+))?)?\\h?(?:[AP]M)?"
                    + "\\h?(?<zone>Z|[A-Z]{2,4}[CT]|[+-]\\d\\d?(?::?\\d\\d)?)?",
            Pattern.CASE_INSENSITIVE);

    private final boolean hasZone;
    private final int precision;
    private final ZoneId zone;
    private final boolean mayRound;

    TimeOfDayConverter(ColumnType type, CsvDialect dialect, boolean mayRound) {
        this.hasZone = type.name().equals("timetz");
        this.precision = TimestampConverter.precision(type);
        this.zone = dialect.zone().normalized();
        this.mayRound = mayRound;
    }

    @Override
    public String convert(String text) throws BadDataException {
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            throw BadDataException.inRow("the value is not a plain time of day, such as 10:00:00.");
        }
        if (!mayRound && StringUtils.length(StringUtils.stripEnd(parts.group("fraction"), "0")) > precision) {
            throw TimestampConverter.tooPrecise(precision);
        }
        String time = StringUtils.replaceChars(text, ",\u00A0\u202F", ".  ");
        boolean namesZone = parts.group("zone") != null;
        if (namesZone == hasZone) {
            return time;
        }
        if (namesZone) {
            throw BadDataException.inRow("the time has an offset, which a time column cannot hold.");
        }
        if (zone instanceof ZoneOffset offset) {
            return time + " " + offset;
        }
        throw BadDataException.inRow("the time has no offset, and the offset of " + zone + " depends on the date.");
    }
}
