package dev.cloakroom.client;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A clock that advances instead of sleeping. */
final class SimulatedClock implements RetryClock {
    final List<Long> sleeps = new CopyOnWriteArrayList<>();

    @Override
    public Instant now() {
        return Instant.EPOCH.plus(elapsed());
    }

    @Override
    public void sleep(long millis) {
        sleeps.add(millis);
    }

    Duration elapsed() {
        return Duration.ofMillis(sleeps.stream().mapToLong(Long::longValue).sum());
    }
}
