package dev.cloakroom.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private final SimulatedClock clock = new SimulatedClock();
    private final Backoff backoff = new Backoff(Duration.ofMinutes(1), clock);

    @Test
    void delaysGrowToFiveSecondsAndEndAtTheTimeout() {
        IOException failure = new IOException("down");

        assertThatThrownBy(() -> backoff.retry(() -> {
                    throw failure;
                }))
                .isSameAs(failure);

        assertThat(clock.sleeps.get(0)).isBetween(50L, 100L);
        assertThat(clock.sleeps.subList(6, clock.sleeps.size())).allMatch(millis -> millis >= 2_500 && millis <= 5_000);
        assertThat(clock.elapsed()).isBetween(Duration.ofSeconds(60), Duration.ofSeconds(65));
    }

    @Test
    void progressRestartsTheTimeout() throws IOException {
        String result = backoff.retry(() -> {
            if (clock.elapsed().toMinutes() >= 3) {
                return "done";
            }
            if (clock.sleeps.size() % 10 == 0) {
                backoff.reset();
            }
            throw new IOException("down");
        });

        assertThat(result).isEqualTo("done");
    }

    @Test
    void aBusyUploadIsWaitedForBeyondTheTimeout() throws IOException {
        String result = backoff.retry(() -> {
            if (clock.elapsed().toMinutes() >= 3) {
                return "done";
            }
            throw new ProblemException(ErrorCode.UPLOAD_BUSY, "busy");
        });

        assertThat(result).isEqualTo("done");
    }

    @Test
    void anInterruptedThreadDoesNotRetry() {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> backoff.retry(() -> {
                        throw new IOException("down");
                    }))
                    .hasMessage("down");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(clock.sleeps).isEmpty();
    }
}
