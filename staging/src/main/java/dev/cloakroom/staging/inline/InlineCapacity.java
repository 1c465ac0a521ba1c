package dev.cloakroom.staging.inline;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.LongSupplier;

/** Limits the space that inline payloads take in the database, which a backlog must not fill. */
public final class InlineCapacity {
    private static final long MAX_TABLE_SIZE = 256L << 20;
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    private final LongSupplier tableSize;
    private final Clock clock;
    private volatile Instant checkedAt = Instant.EPOCH;
    private volatile boolean hasRoom;

    public InlineCapacity(LongSupplier tableSize, Clock clock) {
        this.tableSize = tableSize;
        this.clock = clock;
    }

    /** The answer can be a second old. */
    public boolean hasRoom() {
        Instant now = clock.instant();
        if (Duration.between(checkedAt, now).abs().compareTo(CHECK_INTERVAL) >= 0) {
            hasRoom = tableSize.getAsLong() < MAX_TABLE_SIZE;
            checkedAt = now;
        }
        return hasRoom;
    }
}
