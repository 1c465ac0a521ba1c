package dev.cloakroom.routes.policy;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ExpectedFile;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.alert.ExpectationDao;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** A file that an inbox should receive regularly. */
public record Expectation(ExpectationDao.Key key, Selector filter, Schedule schedule) {
    public static final String LATE = "late";
    private static final String DUE = "due";
    private static final String ARRIVED = "arrived";

    /** When the file must arrive. */
    public sealed interface Schedule {
        /** Returns the earliest arrival that can still affect the state of a new expectation. */
        Instant periodStart(Instant now);

        Progress progress(Instant since, Instant lastArrival, Instant now);
    }

    /** An expectation's state, and the deadline that it has missed or must meet next. */
    public record Progress(String state, Instant dueAt) {}

    /** At most this long after the previous one. */
    public record Interval(Duration length) implements Schedule {
        @Override
        public Instant periodStart(Instant now) {
            return now.minus(length);
        }

        @Override
        public Progress progress(Instant since, Instant lastArrival, Instant now) {
            Instant due = Collections.max(List.of(since, lastArrival)).plus(length);
            return new Progress(now.isAfter(due) ? LATE : lastArrival.isAfter(periodStart(now)) ? ARRIVED : DUE, due);
        }
    }

    /**
     * Between two times of day.
     *
     * @param from unless this is earlier than {@code by}, it is on the day before
     * @param days the days that have a deadline
     */
    public record Daily(LocalTime from, LocalTime by, Set<DayOfWeek> days, ZoneId zone) implements Schedule {
        @Override
        public Instant periodStart(Instant now) {
            return startOf(nextDay(now));
        }

        @Override
        public Progress progress(Instant since, Instant lastArrival, Instant now) {
            LocalDate next = nextDay(now);
            LocalDate previous = step(next, -1);
            if (deadlineOf(previous).isAfter(since) && lastArrival.isBefore(startOf(previous))) {
                return new Progress(LATE, deadlineOf(previous));
            }
            if (!lastArrival.isBefore(startOf(next))) {
                return new Progress(ARRIVED, deadlineOf(step(next, 1)));
            }
            boolean isBetweenPeriods = now.isBefore(startOf(next)) && !lastArrival.isBefore(startOf(previous));
            return new Progress(isBetweenPeriods ? ARRIVED : DUE, deadlineOf(next));
        }

        /** Returns the day of the first deadline after the given time. */
        private LocalDate nextDay(Instant now) {
            LocalDate day = step(LocalDate.ofInstant(now, zone).minusDays(2), 1);
            while (!deadlineOf(day).isAfter(now)) {
                day = step(day, 1);
            }
            return day;
        }

        private LocalDate step(LocalDate day, int direction) {
            LocalDate other = day.plusDays(direction);
            return days.contains(other.getDayOfWeek()) ? other : step(other, direction);
        }

        /** A deadline of midnight is the end of its day. */
        private Instant deadlineOf(LocalDate day) {
            return day.plusDays(by.equals(LocalTime.MIDNIGHT) ? 1 : 0)
                    .atTime(by)
                    .atZone(zone)
                    .toInstant();
        }

        private Instant startOf(LocalDate day) {
            boolean isSameDay = from.isBefore(by) || by.equals(LocalTime.MIDNIGHT);
            return day.minusDays(isSameDay ? 0 : 1).atTime(from).atZone(zone).toInstant();
        }
    }

    public boolean matches(MessageMetadata message) {
        return message.inbox().equals(key.inbox()) && filter.matches(SelectorFields.of(message));
    }

    public ExpectedFile stateAt(Instant now, ExpectationDao.History history) {
        Progress progress =
                schedule.progress(history.since(), requireNonNullElse(history.lastArrivedAt(), Instant.MIN), now);
        return new ExpectedFile(
                key.inbox(),
                key.name(),
                progress.state(),
                progress.dueAt(),
                history.lastArrivedAt(),
                history.lastMessage());
    }
}
