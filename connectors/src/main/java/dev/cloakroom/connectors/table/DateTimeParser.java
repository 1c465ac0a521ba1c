package dev.cloakroom.connectors.table;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Parses dates and times as people and programs write them. It never guesses which number is the day, or the century.
 */
final class DateTimeParser {
    private static final String TIME =
            "(?:(?:T|,?\\h+)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
                    + "\\h?(?<half>[AP]M)?\\h?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";
    private static final String DAY = "(?<day>\\d\\d?)";
    private static final String MONTH = "(?<month>\\d\\d?)";
    private static final String MONTH_NAME = "(?<month>\\p{L}{3,10})\\.?";
    private static final String YEAR = "(?<year>\\d{4})";
    private static final String ANY_YEAR = "(?<year>\\d{4}|\\d\\d)";
    private static final String SEPARATOR = "[-/.]";
    private static final String NAME_SEPARATOR = "[-/\\h]";

    private static final List<Pattern> UNAMBIGUOUS = withTime(
            YEAR + SEPARATOR + MONTH + SEPARATOR + DAY,
            YEAR + "(?<month>\\d\\d)(?<day>\\d\\d)",
            DAY + "\\.?" + NAME_SEPARATOR + MONTH_NAME + NAME_SEPARATOR + YEAR,
            MONTH_NAME + "[-\\h]+" + DAY + ",?" + NAME_SEPARATOR + ANY_YEAR);
    private static final List<Pattern> DAY_FIRST = withTime(
            DAY + SEPARATOR + MONTH + SEPARATOR + ANY_YEAR,
            DAY + "\\.?" + NAME_SEPARATOR + MONTH_NAME + NAME_SEPARATOR + ANY_YEAR);
    /** Spreadsheets write 25-Dec-26 even in locales whose numeric dates start with the month. */
    private static final List<Pattern> MONTH_FIRST = withTime(
            MONTH + SEPARATOR + DAY + SEPARATOR + ANY_YEAR,
            DAY + NAME_SEPARATOR + MONTH_NAME + NAME_SEPARATOR + ANY_YEAR);

    private static final List<Pattern> YEAR_FIRST = withTime(
            ANY_YEAR + SEPARATOR + MONTH + SEPARATOR + DAY,
            ANY_YEAR + NAME_SEPARATOR + MONTH_NAME + NAME_SEPARATOR + DAY);
    private static final String SET_CENTURY = "Set the outlet's century, such as 2000 for the years 2000 to 2099.";

    private final CsvDialect dialect;
    private final List<Pattern> patterns = new ArrayList<>(UNAMBIGUOUS);

    /** A time as it is written, and its offset if it has one. */
    record Parsed(LocalDateTime local, @Nullable ZoneOffset offset) {}

    DateTimeParser(CsvDialect dialect) {
        this.dialect = dialect;
        CsvDialect.DateOrder order = dialect.dateOrder();
        if (order != null) {
            patterns.addAll(
                    switch (order) {
                        case DMY -> DAY_FIRST;
                        case MDY -> MONTH_FIRST;
                        case YMD -> YEAR_FIRST;
                    });
        }
    }

    Parsed parse(String text) throws BadDataException {
        for (Pattern pattern : patterns) {
            Matcher parts = pattern.matcher(text);
            if (parts.matches()) {
                try {
                    return new Parsed(date(parts, pattern).atTime(timeOfDay(parts)), offset(parts));
                } catch (DateTimeException e) {
                    throw BadDataException.inRow("the value is not a real date or time.");
                }
            }
        }
        for (Pattern pattern : DAY_FIRST) {
            Matcher parts = pattern.matcher(text);
            if (parts.matches()) {
                throw BadDataException.inFile("it is unclear whether the date starts with its day or its month."
                        + " Set the outlet's dateOrder to dmy or mdy."
                        + (parts.group("year").length() == 2 && dialect.century() == null
                                ? " Its year has two digits. " + SET_CENTURY
                                : ""));
            }
        }
        throw BadDataException.inRow("the value is not a date or a time such as 2026-12-25 10:00:00.");
    }

    private LocalDate date(Matcher parts, Pattern pattern) throws BadDataException {
        try {
            return LocalDate.of(year(parts.group("year")), month(parts.group("month")), number(parts, "day"));
        } catch (DateTimeException e) {
            if (UNAMBIGUOUS.contains(pattern)) {
                throw e;
            }
            throw BadDataException.inFile(
                    "the value is not a date in the outlet's dateOrder, which may be wrong for the whole file.");
        }
    }

    private int year(String digits) throws BadDataException {
        int year = Integer.parseInt(digits);
        if (digits.length() > 2) {
            return year;
        }
        Integer first = dialect.century();
        if (first == null) {
            throw BadDataException.inFile("the date's year has two digits. " + SET_CENTURY);
        }
        return first + Math.floorMod(year - first, 100);
    }

    private static int month(String word) throws BadDataException {
        return Character.isDigit(word.charAt(0))
                ? Integer.parseInt(word)
                : Stream.of(Month.values())
                        .filter(month -> month.name().startsWith(word.toUpperCase(Locale.ROOT)))
                        .findFirst()
                        .orElseThrow(() -> BadDataException.inFile(
                                "the month's name is not English. Export the file with numeric months."))
                        .getValue();
    }

    private static LocalTime timeOfDay(Matcher parts) {
        int hour = number(parts, "hour");
        if (parts.group("half") != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (parts.group("half").equalsIgnoreCase("PM") ? 12 : 0);
        }
        String fraction = parts.group("fraction");
        return LocalTime.of(
                hour,
                number(parts, "minute"),
                number(parts, "second"),
                fraction == null ? 0 : Integer.parseInt(StringUtils.rightPad(fraction, 9, '0')));
    }

    private static @Nullable ZoneOffset offset(Matcher parts) {
        String zone = parts.group("zone");
        return zone == null
                ? null
                : ZoneOffset.of(
                        ZoneId.of(zone.toUpperCase(Locale.ROOT)).normalized().getId());
    }

    private static int number(Matcher parts, String group) {
        return Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
    }

    private static List<Pattern> withTime(String... dates) {
        return Stream.of(dates)
                .map(date -> Pattern.compile(date + TIME, Pattern.CASE_INSENSITIVE))
                .toList();
    }
}
