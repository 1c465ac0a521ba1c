package dev.cloakroom.routes.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpectationTest {
    private static final Instant SINCE = Instant.parse("2026-03-23T12:00:00Z");

    /** The 27th is a Friday, and Berlin's summer time begins on the 29th. */
    @ParameterizedTest
    @CsvSource({
        "00:00, , 03-23T13:00, due, 03-24T05:00",
        "00:00, 03-26T04:00, 03-27T04:59, due, 03-27T05:00",
        "00:00, 03-26T04:00, 03-27T05:00, late, 03-27T05:00",
        "00:00, 03-27T04:00, 03-27T04:30, arrived, 03-30T04:00",
        "00:00, 03-27T04:00, 03-29T12:00, arrived, 03-30T04:00",
        "00:00, 03-26T04:00, 03-29T12:00, late, 03-27T05:00",
        "00:00, 03-26T09:00, 03-26T09:01, arrived, 03-27T05:00",
        "00:00, 03-26T09:00, 03-27T05:01, late, 03-27T05:00",
        "20:00, 03-26T22:00, 03-27T05:01, arrived, 03-30T04:00",
        "20:00, 03-26T18:00, 03-27T05:01, late, 03-27T05:00"
    })
    void aDailyFileCountsFromTheStartOfItsPeriod(
            LocalTime from, String arrival, String now, String state, String dueAt) {
        Expectation.Schedule weekdays = new Expectation.Daily(
                from,
                LocalTime.of(6, 0),
                EnumSet.range(DayOfWeek.MONDAY, DayOfWeek.FRIDAY),
                ZoneId.of("Europe/Berlin"));

        assertThat(weekdays.progress(SINCE, at(arrival), at(now)))
                .isEqualTo(new Expectation.Progress(state, at(dueAt)));
    }

    @Test
    void aDeadlineOfMidnightEndsItsDay() {
        Expectation.Schedule fridays =
                new Expectation.Daily(LocalTime.MIDNIGHT, LocalTime.MIDNIGHT, Set.of(DayOfWeek.FRIDAY), ZoneOffset.UTC);

        assertThat(fridays.progress(SINCE, Instant.MIN, at("03-27T23:59")))
                .isEqualTo(new Expectation.Progress("due", at("03-28T00:00")));
        assertThat(fridays.progress(SINCE, at("03-27T10:00"), at("03-28T00:01")).state())
                .isEqualTo("arrived");
    }

    @ParameterizedTest
    @CsvSource({
        ", 03-23T12:59, due, 03-23T13:00",
        ", 03-23T13:01, late, 03-23T13:00",
        "03-23T14:00, 03-23T14:30, arrived, 03-23T15:00",
        "03-23T14:00, 03-23T15:01, late, 03-23T15:00"
    })
    void anIntervalRunsFromTheLastArrival(String arrival, String now, String state, String dueAt) {
        assertThat(new Expectation.Interval(Duration.ofHours(1)).progress(SINCE, at(arrival), at(now)))
                .isEqualTo(new Expectation.Progress(state, at(dueAt)));
    }

    private static Instant at(String time) {
        return time == null ? Instant.MIN : Instant.parse("2026-" + time + ":00Z");
    }
}
