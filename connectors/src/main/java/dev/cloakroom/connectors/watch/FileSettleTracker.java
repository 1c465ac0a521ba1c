package dev.cloakroom.connectors.watch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Detects when files have stopped changing. It compares its own observations, because a copied file can have any
 * modification time.
 */
final class FileSettleTracker {
    /** Further files are tracked only after some of these have been received. */
    private static final int MAX_TRACKED_FILES = 10_000;

    private final Map<Path, Observation> seen = new HashMap<>();
    private final LongSupplier ticker;

    /** Creates a tracker. The ticker gives nanoseconds, and never goes back. */
    FileSettleTracker(LongSupplier ticker) {
        this.ticker = ticker;
    }

    private record Observation(FileSnapshot snapshot, long since) {}

    /** Returns the file's attributes if they have been unchanged for the settle time. */
    Optional<FileSnapshot> settled(Path file, Duration settle) throws IOException {
        Optional<FileSnapshot> snapshot = FileSnapshot.at(file);
        Observation earlier = seen.get(file);
        if (snapshot.isPresent() && earlier != null && earlier.snapshot().equals(snapshot.get())) {
            return snapshot.filter(same -> ticker.getAsLong() - earlier.since() >= settle.toNanos());
        }
        seen.remove(file);
        if (snapshot.isPresent() && seen.size() < MAX_TRACKED_FILES) {
            seen.put(file, new Observation(snapshot.get(), ticker.getAsLong()));
        }
        return Optional.empty();
    }

    void moved(Path from, Path to) {
        Optional.ofNullable(seen.remove(from)).ifPresent(observation -> seen.put(to, observation));
    }

    /** Forgets a file, so that it must settle again. */
    void forget(Path file) {
        seen.remove(file);
    }

    void forgetMissing() {
        seen.keySet().removeIf(file -> !Files.exists(file, LinkOption.NOFOLLOW_LINKS));
    }
}
