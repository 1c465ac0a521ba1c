package dev.cloakroom.journal;

import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Events;
import dev.cloakroom.sql.Topics;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A node's fine steps, while it is switched on. They are written apart from any transaction, so they also tell of work that
 * is rolled back. No step waits for that: what the database cannot keep up with is dropped.
 */
public final class Trace {
    private static final Duration PROGRESS = Duration.ofSeconds(1);

    private final Events events;
    private final BlockingQueue<Entry> unwritten = new LinkedBlockingQueue<>(5_000);
    private volatile boolean on;

    public Trace(Events events) {
        this.events = events;
    }

    public boolean isOn() {
        return on;
    }

    public synchronized void turn(boolean tracing, String actor) {
        if (on != tracing) {
            String word = tracing ? "on" : "off";
            events.add(List.of(new Entry(Topics.NODE, "info", "Tracing is switched " + word + " by " + actor + ".")
                    .step("trace-" + word)
                    .actor(actor)));
            on = tracing;
        }
    }

    /** The text is made only if it is wanted. */
    public void note(@Nullable UUID message, @Nullable String step, Supplier<String> text) {
        if (on) {
            keep(new Entry(Topics.TRACE, "trace", text.get()).message(message).step(step));
        }
    }

    /** The same bytes, whose count is noted at the first of them and then every second. */
    public InputStream counting(InputStream bytes, UUID message, String step, long offset) {
        return new ProxyInputStream(bytes) {
            private long count = offset;
            private long due = System.nanoTime();

            @Override
            protected void afterRead(int more) {
                count += Math.max(more, 0);
                if (on && System.nanoTime() - due >= 0) {
                    due = System.nanoTime() + PROGRESS.toNanos();
                    keep(new Entry(Topics.TRACE, "trace", count + " bytes so far.")
                            .message(message)
                            .step(step)
                            .counts(Map.of("bytes", count)));
                }
            }
        };
    }

    /** One round of the sweeper. */
    public void flush() {
        List<Entry> entries = new ArrayList<>();
        if (unwritten.drainTo(entries) > 0) {
            events.add(entries);
        }
    }

    private void keep(Entry entry) {
        var unused = unwritten.offer(entry);
    }
}
