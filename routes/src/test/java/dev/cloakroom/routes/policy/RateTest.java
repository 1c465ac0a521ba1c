package dev.cloakroom.routes.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RateTest {
    @Test
    void noSecondAndNoPeriodGetsMoreThanItsShare() {
        for (Duration period :
                List.of(Duration.ofSeconds(1), Duration.ofMinutes(1), Duration.ofMinutes(15), Duration.ofDays(1))) {
            for (long amount = 1; amount <= 50_000; amount += 1 + amount / 50) {
                Rate rate = new Rate(amount, period);

                assertThat(mostIn(Duration.ofSeconds(1), rate)).as("%s", rate).isLessThanOrEqualTo((long)
                        Math.ceil((double) amount / period.toSeconds()));
                assertThat(mostIn(period, rate)).as("%s", rate).isBetween(amount * 9 / 10, amount);
            }
        }
    }

    private static long mostIn(Duration time, Rate rate) {
        return rate.burst() * (1 + (time.toNanos() - 1) / rate.burstInterval().toNanos());
    }
}
