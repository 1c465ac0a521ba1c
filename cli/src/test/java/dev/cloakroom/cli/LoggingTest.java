package dev.cloakroom.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.spi.FilterReply;
import dev.cloakroom.server.reload.ConfigReloader;
import java.io.IOException;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoggingTest {
    @Test
    void aLibraryFailureIsLoggedAsOneLineWithItsRootCause() {
        assertThat(new LogLayout()
                        .doLayout(warning(
                                "com.arjuna.ats.jta",
                                "It\nfailed",
                                0,
                                new IOException(new IOException("Connection refused")))))
                .isEqualTo(
                        "1970-01-01T00:00:00.000Z WARN  jta: It failed (Connection refused)" + System.lineSeparator());
    }

    @Test
    void similarWarningsAreSuppressedForAMinute() {
        RepeatedLogFilter filter = new RepeatedLogFilter();

        assertThat(Stream.of(
                                warning(
                                        "dev.cloakroom.A",
                                        "The draft " + UUID.fromString("019b5c1e-aaaa-7bbb-8ccc-0123456789ab")
                                                + " of store disk1 has 5 bytes",
                                        0,
                                        null),
                                warning(
                                        "dev.cloakroom.A",
                                        "The draft " + UUID.fromString("019b5c1f-dddd-7eee-8fff-ba9876543210")
                                                + " of store disk1 has 77 bytes",
                                        1,
                                        null),
                                warning(
                                        "dev.cloakroom.A",
                                        "The draft " + UUID.fromString("019b5c1f-dddd-7eee-8fff-ba9876543210")
                                                + " of store disk2 has 77 bytes",
                                        2,
                                        null),
                                warning("com.arjuna.ats.jta", "ARJUNA016045: rollback of one failed", 3, null),
                                warning("com.arjuna.ats.jta", "ARJUNA016045: rollback of another failed", 4, null),
                                warning("com.arjuna.ats.jta", "ARJUNA016045: rollback of a third failed", 60_003, null))
                        .map(event -> filter.decide(event) != FilterReply.DENY))
                .containsExactly(true, false, true, true, false, true);
    }

    @Test
    void eachRefusedReloadIsLogged() {
        RepeatedLogFilter filter = new RepeatedLogFilter();

        assertThat(Stream.of(0, 1)
                        .map(millis -> warning(ConfigReloader.class.getName(), "It is refused", millis, null))
                        .map(filter::decide))
                .containsOnly(FilterReply.NEUTRAL);
    }

    private static LoggingEvent warning(String logger, String text, long millis, Throwable failure) {
        LoggingEvent event =
                new LoggingEvent("", new LoggerContext().getLogger(logger), Level.WARN, text, failure, null);
        event.setTimeStamp(millis);
        return event;
    }
}
