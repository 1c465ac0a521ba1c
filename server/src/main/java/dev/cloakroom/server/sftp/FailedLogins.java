package dev.cloakroom.server.sftp;

import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers the addresses from which logins have just failed, and journals the failures at a limited rate. */
final class FailedLogins {
    private static final Logger LOG = LoggerFactory.getLogger(FailedLogins.class);
    private static final int MAX_EVENTS_PER_MINUTE = 60;
    private static final int MAX_ADDRESSES = 10_000;
    private static final Duration MEMORY = Duration.ofMinutes(1);

    private final EventDao events;
    private final Clock clock;
    private final BlockingQueue<JournalEntry> unwritten = new ArrayBlockingQueue<>(MAX_EVENTS_PER_MINUTE);

    /** Oldest first. */
    private final Map<String, Instant> lastWrongPassword = new LinkedHashMap<>();

    private long minute;
    private int failuresInMinute;

    FailedLogins(EventDao events, Clock clock) {
        this.events = events;
        this.clock = clock;
    }

    synchronized void recordWrongPassword(String address) {
        lastWrongPassword.remove(address);
        lastWrongPassword.put(address, clock.instant());
        if (lastWrongPassword.size() > MAX_ADDRESSES) {
            lastWrongPassword.remove(lastWrongPassword.keySet().iterator().next());
        }
    }

    synchronized boolean hasRecentWrongPassword(String address) {
        return lastWrongPassword
                .getOrDefault(address, Instant.MIN)
                .isAfter(clock.instant().minus(MEMORY));
    }

    synchronized void recordFailedConnection(String user, String address) {
        long now = clock.millis() / 60_000;
        failuresInMinute = now == minute ? failuresInMinute + 1 : 1;
        minute = now;
        if (failuresInMinute <= MAX_EVENTS_PER_MINUTE) {
            String text = "An SFTP login as " + user + " from " + address + " has failed."
                    + (failuresInMinute == MAX_EVENTS_PER_MINUTE
                            ? " Further failures in this minute are not recorded."
                            : "");
            LOG.warn("{}", text);
            unwritten.offer(new JournalEntry(JournalTopics.NODE, "warn", text)
                    .time(clock.instant())
                    .step("login-failed")
                    .actor(address));
        }
    }

    /** A background task calls this, so that no network thread waits for the database. */
    void writeJournal() {
        List<JournalEntry> entries = new ArrayList<>();
        unwritten.drainTo(entries);
        events.add(entries);
    }
}
