package dev.cloakroom.journal;

import static dev.cloakroom.journal.JournalDatabase.JDBI;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.sql.journal.EventDao;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JournalDatabase.class)
class TracerTest {
    private static final Instant NOON = Instant.parse("2020-01-01T12:00:00Z");

    private final AtomicLong nanos = new AtomicLong();
    private final Tracer tracer = new Tracer(new EventDao(JDBI, "a"), Clock.fixed(NOON, ZoneOffset.UTC), nanos::get);

    @Test
    void progressIsTracedAtTheFirstReadAndThenEverySecond() throws IOException {
        tracer.trace(null, null, () -> "Not traced.");
        tracer.setEnabled(true, "me");
        try (InputStream bytes =
                tracer.traceProgress(new ByteArrayInputStream(new byte[5]), UUID.randomUUID(), "read", 100)) {
            while (bytes.read() >= 0) {
                nanos.addAndGet(400_000_000);
            }
        }
        tracer.flush();

        List<String> texts = JDBI.withHandle(
                handle -> handle.select("SELECT text FROM cloakroom.event WHERE time = ? ORDER BY serial", NOON)
                        .mapTo(String.class)
                        .list());
        assertThat(texts).containsExactly("Tracing is switched on by me.", "101 bytes so far.", "104 bytes so far.");
    }
}
