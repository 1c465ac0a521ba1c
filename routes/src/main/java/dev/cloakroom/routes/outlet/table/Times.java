package dev.cloakroom.routes.outlet.table;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Dates and times as people and programs write them. It never guesses which number is the day. */
final class Times {
    private static final String TIME =
            "(?:(?:T|,? +)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
                    + " ?(?<half>[AP]M)? ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";
    private static final List<Pattern> PLAIN = Stream.of(
                    "(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)",
                    "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)",
                    "(?<day>\\d\\d?)[- ](?<month>[a-z]{3,9})\\.?[- ](?<year>\\d{4})",
                    "(?<month>[a-z]{3,9})\\.? +(?<day>\\d\\d?),? (?<year>\\d{4})")
            .map(Times::withTime)
            .toList();
    private static final Pattern DAY_FIRST = withTime("(?<day>\\d\\d?)[-/.](?<month>\\d\\d?)[-/.](?<year>\\d{4})");
    private static final Pattern MONTH_FIRST = withTime("(?<month>\\d\\d?)[-/.](?<day>\\d\\d?)[-/.](?<year>\\d{4})");
    private static final Pattern SHORT_YEAR = withTime("\\d\\d?[-/. ]\\w+[-/. ]\\d\\d");

    private final ZoneId zone;
    private final List<Pattern> forms = new ArrayList<>(PLAIN);

    Times(Dialect dialect) {
        zone = dialect.timeZone();
        if (dialect.dateOrder() != null) {
            forms.add(dialect.dateOrder() == Dialect.DateOrder.DMY ? DAY_FIRST : MONTH_FIRST);
        }
    }

    /** In the dialect's zone. */
    ZonedDateTime parse(String text, long line, Column column) throws BadData {
        for (Pattern form : forms) {
            Matcher parts = form.matcher(text);
            if (parts.matches()) {
                try {
                    return of(parts, column);
                } catch (DateTimeException e) {
                    throw form.equals(DAY_FIRST) || form.equals(MONTH_FIRST)
                            ? BadData.inFile(
                                    line,
                                    column.name(),
                                    BadData.quote(text)
                                            + " is no date in the outlet's dateOrder, which may be wrong for the whole file.")
                            : BadData.inRow(line, column.name(), BadData.quote(text) + " is no real date or time.");
                }
            }
        }
        if (DAY_FIRST.matcher(text).matches()) {
            throw BadData.inFile(
                    line,
                    column.name(),
                    "nothing says whether " + BadData.quote(text)
                            + " starts with its day or its month. Set the outlet's dateOrder to dmy or mdy.");
        }
        throw SHORT_YEAR.matcher(text).matches()
                ? BadData.inFile(
                        line,
                        column.name(),
                        BadData.quote(text) + " has no century. Have the file written with years of four digits.")
                : BadData.inRow(
                        line,
                        column.name(),
                        BadData.quote(text) + " is not a date or a time such as 2026-12-25 10:00:00.");
    }

    private ZonedDateTime of(Matcher parts, Column column) {
        LocalDate date = LocalDate.of(number(parts, "year"), month(parts.group("month")), number(parts, "day"));
        int hour = number(parts, "hour");
        if (parts.group("half") != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (parts.group("half").equalsIgnoreCase("PM") ? 12 : 0);
        }
        String fraction = parts.group("fraction");
        LocalDateTime local = date.atTime(
                        hour,
                        number(parts, "minute"),
                        number(parts, "second"),
                        fraction == null ? 0 : Integer.parseInt(StringUtils.rightPad(fraction, 9, '0')))
                // PostgreSQL would round, perhaps into the next day.
                .truncatedTo(ChronoUnit.MICROS);
        if (parts.group("zone") != null) {
            return local.atZone(ZoneId.of(parts.group("zone").toUpperCase(Locale.ROOT)))
                    .withZoneSameInstant(zone);
        }
        // A column without a zone takes what is written, even an hour that the clocks have skipped.
        return local.atZone(
                column.kind() == Column.Kind.TIMESTAMPTZ
                        ? zone
                        : zone.getRules().getOffset(local));
    }

    private static int month(String word) {
        return Character.isDigit(word.charAt(0))
                ? Integer.parseInt(word)
                : Stream.of(Month.values())
                        .filter(month -> month.name().startsWith(word.toUpperCase(Locale.ROOT)))
                        .findFirst()
                        .orElseThrow(() -> new DateTimeException("No month"))
                        .getValue();
    }

    private static int number(Matcher parts, String group) {
        return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
    }

    private static Pattern withTime(String date) {
        return Pattern.compile(date + TIME, Pattern.CASE_INSENSITIVE);
    }
}
