package dev.cloakroom.routes.policy;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The times at which an outlet may start attempts. They are compared with the time of day in the zone, so they follow daylight saving time.
 *
 * @param to the first time at which it is closed. Unless this is later than {@code from}, it is on the next day
 * @param days the days on which it opens
 */
public record Window(LocalTime from, LocalTime to, Set<DayOfWeek> days, ZoneId zone) {
    /** A weekly window can be skipped once, if it lies in the hour that the clocks skip. */
    private static final int MAX_CLOSED_DAYS = 15;

    public boolean isOpen(Instant time) {
        LocalDateTime local = LocalDateTime.ofInstant(time, zone);
        return Stream.of(local.toLocalDate().minusDays(1), local.toLocalDate())
                .anyMatch(day -> opensOn(day) && !local.isBefore(day.atTime(from)) && local.isBefore(endOf(day)));
    }

    /** Returns when a closed window opens. That is at {@code from}, or when the clocks change to a time inside it. */
    public Instant nextOpening(Instant now) {
        LocalDate today = LocalDate.ofInstant(now, zone);
        Stream<Instant> starts = today.datesUntil(today.plusDays(MAX_CLOSED_DAYS + 1))
                .map(day -> day.atTime(from))
                .flatMap(
                        start -> zone.getRules().getValidOffsets(start).stream().map(start::toInstant));
        Stream<Instant> change =
                Stream.ofNullable(zone.getRules().nextTransition(now)).map(ZoneOffsetTransition::getInstant);
        return Stream.concat(starts, change)
                .filter(time -> time.isAfter(now) && isOpen(time))
                .min(Instant::compareTo)
                .orElseThrow();
    }

    /** Returns how long the window is open between two times. */
    public Duration openTime(Instant start, Instant end) {
        Duration total = Duration.ZERO;
        for (LocalDate day = LocalDate.ofInstant(start, zone).minusDays(1);
                !day.isAfter(LocalDate.ofInstant(end, zone));
                day = day.plusDays(1)) {
            Instant first =
                    Collections.max(List.of(start, day.atTime(from).atZone(zone).toInstant()));
            Instant last = Collections.min(List.of(end, endOf(day).atZone(zone).toInstant()));
            if (opensOn(day) && first.isBefore(last)) {
                total = total.plus(Duration.between(first, last));
            }
        }
        return total;
    }

    private boolean opensOn(LocalDate day) {
        return days.contains(day.getDayOfWeek());
    }

    private LocalDateTime endOf(LocalDate day) {
        return day.plusDays(to.isAfter(from) ? 0 : 1).atTime(to);
    }
}
