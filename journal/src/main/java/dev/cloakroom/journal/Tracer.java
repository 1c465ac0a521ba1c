package dev.cloakroom.journal;

import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Records a node's detailed steps while tracing is on. They are written outside any transaction, so they also show work
 * that was rolled back. Tracing never blocks the caller: events are dropped if the database cannot keep up.
 */
public final class Tracer {
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);

    private final EventDao events;
    private final Clock clock;
    private final LongSupplier ticker;
    private final BlockingQueue<JournalEntry> buffer = new LinkedBlockingQueue<>(5_000);
    private volatile boolean on;

    /** The ticker returns monotonic nanoseconds, like {@link System#nanoTime}. */
    public Tracer(EventDao events, Clock clock, LongSupplier ticker) {
        this.events = events;
        this.clock = clock;
        this.ticker = ticker;
    }

    public boolean isEnabled() {
        return on;
    }

    public synchronized void setEnabled(boolean tracing, String actor) {
        if (on != tracing) {
            String state = tracing ? "on" : "off";
            events.add(List.of(
                    new JournalEntry(JournalTopics.NODE, "info", "Tracing is switched " + state + " by " + actor + ".")
                            .time(clock.instant())
                            .step("trace-" + state)
                            .actor(actor)));
            on = tracing;
        }
    }

    /** Records a trace event. {@code text} is called only if tracing is on. */
    public void trace(@Nullable UUID message, @Nullable String step, Supplier<String> text) {
        if (on) {
            enqueue(new JournalEntry(JournalTopics.TRACE, "trace", text.get())
                    .message(message)
                    .step(step));
        }
    }

    /** Wraps a stream to trace the number of bytes read, at the first read and then every second. */
    public InputStream traceProgress(InputStream bytes, UUID message, String step, long offset) {
        LongConsumer progress = progressListener(message, step);
        return new ProxyInputStream(bytes) {
            private long count = offset;

            @Override
            protected void afterRead(int read) {
                count += Math.max(read, 0);
                progress.accept(count);
            }
        };
    }

    /** Returns a listener that traces a transfer's number of bytes, at its first call and then every second. */
    public LongConsumer progressListener(UUID message, String step) {
        return new LongConsumer() {
            private long nextReport = ticker.getAsLong();

            @Override
            public void accept(long count) {
                if (on && ticker.getAsLong() - nextReport >= 0) {
                    nextReport = ticker.getAsLong() + PROGRESS_INTERVAL.toNanos();
                    enqueue(new JournalEntry(JournalTopics.TRACE, "trace", count + " bytes so far.")
                            .message(message)
                            .step(step)
                            .counts(Map.of("bytes", count)));
                }
            }
        };
    }

    /** Writes the buffered events to the journal. A background task calls this. */
    public void flush() {
        List<JournalEntry> entries = new ArrayList<>();
        if (buffer.drainTo(entries) > 0) {
            events.add(entries);
        }
    }

    private void enqueue(JournalEntry entry) {
        var unused = buffer.offer(entry.time(clock.instant()));
    }
}
