package dev.cloakroom.spi.model;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.NoArgGenerator;
import java.time.Instant;
import java.util.UUID;

/** Generates version 7 UUIDs. They increase with time, which keeps indexes compact. */
public final class Ids {
    private static final NoArgGenerator GENERATOR = Generators.timeBasedEpochRandomGenerator();

    private Ids() {}

    public static UUID next() {
        return GENERATOR.generate();
    }

    /** Returns a new id with the same timestamp as {@code other}. */
    public static UUID nextWithTimeOf(UUID other) {
        UUID fresh = next();
        return new UUID(
                (other.getMostSignificantBits() & ~0xFFFFL) | (fresh.getMostSignificantBits() & 0xFFFFL),
                fresh.getLeastSignificantBits());
    }

    /** Returns the time at which the id was generated, to the millisecond. */
    public static Instant timeOf(UUID id) {
        return Instant.ofEpochMilli(id.getMostSignificantBits() >>> 16);
    }
}
