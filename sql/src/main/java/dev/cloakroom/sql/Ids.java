package dev.cloakroom.sql;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.NoArgGenerator;
import java.time.Instant;
import java.util.UUID;

/** Makes ids: version 7 UUIDs, which grow with time and so keep indexes compact. */
public final class Ids {
    private static final NoArgGenerator GENERATOR = Generators.timeBasedEpochRandomGenerator();

    private Ids() {}

    public static UUID next() {
        return GENERATOR.generate();
    }

    /** A new id with the time of another. */
    public static UUID nextWithTimeOf(UUID other) {
        UUID fresh = next();
        return new UUID(
                (other.getMostSignificantBits() & ~0xFFFFL) | (fresh.getMostSignificantBits() & 0xFFFFL),
                fresh.getLeastSignificantBits());
    }

    /** When one was made, to the millisecond. */
    public static Instant timeOf(UUID id) {
        return Instant.ofEpochMilli(id.getMostSignificantBits() >>> 16);
    }
}
