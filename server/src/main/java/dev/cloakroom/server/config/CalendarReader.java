package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNullElse;

import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads times of day, days of the week and time zones. */
final class CalendarReader {
    private static final Pattern TIME = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d))?");

    private CalendarReader() {}

    /** Reads {@code 24:00} as midnight. */
    static LocalTime time(YamlValue value) {
        Matcher parts = TIME.matcher(value.asString().replaceFirst("^24(:00){1,2}$", "00:00"));
        if (!parts.matches()) {
            throw value.error("must be a time of day such as \"06:00\" or \"22:30\"");
        }
        return LocalTime.of(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2)),
                Integer.parseInt(requireNonNullElse(parts.group(3), "0")));
    }

    /** Reads the key {@code days}, whose default is every day. */
    static Set<DayOfWeek> days(YamlSection section) {
        return section.get("days")
                .map(list -> {
                    if (list.asListOrSingle().isEmpty()) {
                        throw list.error("is empty. Name at least one day, or omit the key for every day");
                    }
                    return list.asListOrSingle().stream()
                            .map(day -> day.parse(CalendarReader::day))
                            .collect(Collectors.toSet());
                })
                .orElse(EnumSet.allOf(DayOfWeek.class));
    }

    /** Reads the key {@code timeZone}. */
    static Optional<ZoneId> zone(YamlSection section) {
        return section.get("timeZone").map(YamlValue::asTimeZone);
    }

    private static DayOfWeek day(String text) {
        return Stream.of(DayOfWeek.values())
                .filter(day -> text.length() >= 3 && day.name().startsWith(text.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "must be one of mon, tue, wed, thu, fri, sat and sun. List each day, as in [mon, tue]"));
    }
}
