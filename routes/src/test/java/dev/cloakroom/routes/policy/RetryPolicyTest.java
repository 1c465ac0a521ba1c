package dev.cloakroom.routes.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.model.Attempt;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
    private static final Instant START = Instant.parse("2026-12-25T10:00:00Z");
    private static final RetryPolicy RETRY =
            new RetryPolicy(Duration.ofHours(1), Duration.ofSeconds(10), 2, Duration.ofSeconds(60), 5_000);

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({"0, 0, 8, 10", "1, 0, 16, 20", "3, 0, 48, 60", "4000, 0, 48, 60", "0, 30, 30, 30", "0, 9000, 60, 60"})
    void delaysGrowToTheMaximumAndHaveJitter(int failures, int requestedSeconds, int shortest, int longest) {
        List<Duration> delays = Stream.generate(() ->
                        RETRY.nextAttemptAt(failed(failures), Duration.ofSeconds(requestedSeconds), START, random))
                .limit(200)
                .map(next -> Duration.between(START, next.orElseThrow()))
                .toList();

        assertThat(Collections.min(delays)).isBetween(Duration.ofSeconds(shortest), Duration.ofSeconds(shortest + 1L));
        assertThat(Collections.max(delays)).isBetween(Duration.ofSeconds(longest - 1L), Duration.ofSeconds(longest));
    }

    @Test
    void theLastAttemptIsMadeWhenThePeriodEnds() {
        Instant end = START.plus(RETRY.period());

        assertThat(RETRY.nextAttemptAt(failed(9), Duration.ZERO, end.minusSeconds(1), random))
                .hasValue(end);
        assertThat(RETRY.nextAttemptAt(failed(10), Duration.ZERO, end, random)).isEmpty();
    }

    @Test
    void theMaximumNumberOfAttemptsIncludesTheFirst() {
        assertThat(RETRY.nextAttemptAt(failed(4_998), Duration.ZERO, START, random))
                .isPresent();
        assertThat(RETRY.nextAttemptAt(failed(4_999), Duration.ZERO, START, random))
                .isEmpty();
    }

    private static Attempt failed(int earlierFailures) {
        return new Attempt(
                null, "out", null, 0, earlierFailures, earlierFailures == 0 ? null : START, START, null, false);
    }

    @Test
    void aRunWithLimitedAttemptsLastsForTheSumOfItsDelays() {
        assertThat(new RetryPolicy(Duration.ofHours(1), Duration.ofSeconds(1), 2, Duration.ofSeconds(5), 6).runLength())
                .hasSeconds(1 + 2 + 4 + 5 + 5);
        assertThat(new RetryPolicy(Duration.ofHours(1), Duration.ofSeconds(1), 1, Duration.ofSeconds(5), 1_000_000)
                        .runLength())
                .hasHours(1);
        assertThat(RetryPolicy.DEFAULT.runLength()).hasHours(24);
    }
}
