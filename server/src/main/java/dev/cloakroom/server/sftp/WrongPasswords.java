package dev.cloakroom.server.sftp;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Remembers the addresses from which a wrong password has just come. */
final class WrongPasswords {
    private static final int MAX_ADDRESSES = 10_000;
    private static final Duration MEMORY = Duration.ofMinutes(1);

    private final Clock clock;

    /** Oldest first. */
    private final Map<String, Instant> latest = new LinkedHashMap<>();

    WrongPasswords(Clock clock) {
        this.clock = clock;
    }

    synchronized void add(String address) {
        latest.remove(address);
        latest.put(address, clock.instant());
        if (latest.size() > MAX_ADDRESSES) {
            latest.remove(latest.keySet().iterator().next());
        }
    }

    synchronized boolean hasRecent(String address) {
        return latest.getOrDefault(address, Instant.MIN).isAfter(clock.instant().minus(MEMORY));
    }
}
