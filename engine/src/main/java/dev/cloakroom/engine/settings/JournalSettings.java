package dev.cloakroom.engine.settings;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long the journal keeps events, and where they are exported.
 *
 * @param files null for no log files
 * @param redis null for no export to Redis
 */
public record JournalSettings(
        Duration retain,
        Duration retainAudit,
        @Nullable Path files,
        @Nullable URI redis) {
    public static final JournalSettings DEFAULT =
            new JournalSettings(Duration.ofDays(21), Duration.ofDays(365), null, null);

    /** Shows none of the values, because the URL may hold a password. */
    @Override
    public String toString() {
        return "JournalSettings";
    }
}
