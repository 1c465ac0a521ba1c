package dev.cloakroom.routes.policy;

import static java.time.DayOfWeek.FRIDAY;
import static java.time.DayOfWeek.SUNDAY;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource({
        "2026-12-25T20:59:59Z, false",
        "2026-12-25T21:00:00Z, true",
        "2026-12-26T04:59:59Z, true",
        "2026-12-26T05:00:00Z, false",
        "2026-12-26T21:00:00Z, false",
        "2026-12-25T03:00:00Z, false"
    })
    void aNightBelongsToTheDayOnWhichItBegins(Instant time, boolean isOpen) {
        assertThat(window("22:00", "06:00", Set.of(FRIDAY)).isOpen(time)).isEqualTo(isOpen);
    }

    /** Berlin skips 02:00 to 03:00 on 29 March, and repeats it on 25 October. */
    @ParameterizedTest
    @CsvSource({
        "02:30, 06:00, 2026-03-28T12:00:00Z, 2026-03-29T01:00:00Z",
        "02:00, 02:30, 2026-03-22T12:00:00Z, 2026-04-05T00:00:00Z",
        "02:15, 02:45, 2026-10-25T00:50:00Z, 2026-10-25T01:15:00Z",
        "01:00, 02:30, 2026-10-25T00:40:00Z, 2026-10-25T01:00:00Z",
        "06:00, 07:00, 2026-10-24T12:00:00Z, 2026-10-25T05:00:00Z"
    })
    void itOpensByTheLocalTimeWhenTheClocksChange(String from, String to, Instant now, Instant opening) {
        assertThat(window(from, to, Set.of(SUNDAY)).nextOpening(now)).isEqualTo(opening);
    }

    @Test
    void theNextOpeningIsTheFirstTimeAtWhichItIsOpen() {
        Random random = new Random(17);
        Duration step = Duration.ofMinutes(15);
        for (int round = 0; round < 2_000; round++) {
            ZoneId zone = ZoneId.of(List.of("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe")
                    .get(round % 3));
            Window window = new Window(
                    LocalTime.MIDNIGHT.plus(step.multipliedBy(random.nextInt(-8, 16))),
                    LocalTime.MIDNIGHT.plus(step.multipliedBy(random.nextInt(-8, 16))),
                    EnumSet.of(DayOfWeek.of(5 + random.nextInt(3)), DayOfWeek.of(1 + random.nextInt(7))),
                    zone);
            Instant change = zone.getRules()
                    .nextTransition(
                            Instant.parse(random.nextBoolean() ? "2026-01-01T00:00:00Z" : "2026-07-01T00:00:00Z"))
                    .getInstant();
            Instant now = change.plus(step.multipliedBy(random.nextInt(-100, 8)));
            if (!window.isOpen(now)) {
                assertThat(window.nextOpening(now))
                        .as("%s at %s", window, now)
                        .isEqualTo(Stream.iterate(now, time -> time.plus(step))
                                .filter(window::isOpen)
                                .findFirst()
                                .orElseThrow());
            }
        }
    }

    @Test
    void onlyOpenTimeIsCounted() {
        Window nights = window("22:00", "06:00", EnumSet.allOf(DayOfWeek.class));

        assertThat(nights.openTime(Instant.parse("2026-03-28T12:00:00Z"), Instant.parse("2026-03-29T21:00:00Z")))
                .hasHours(7 + 1);
    }

    private static Window window(String from, String to, Set<DayOfWeek> days) {
        return new Window(LocalTime.parse(from), LocalTime.parse(to), days, BERLIN);
    }
}
